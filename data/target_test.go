package data

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBadTargetsNameTheirRows(t *testing.T) {
	img := NewImage(40, 30, 1)
	for row, want := range map[string]string{
		"1;2;10,4;20;;":  "",
		"-1;0;41;30;0;0": "",
		";;;;;":          "",
		"5;5;5;20;;":     "is empty",
		"20;5;10;20;;":   "is empty",
		"0,1;0,2;1;1;;":  "is empty",
		"30;5;42;20;;":   "reaches outside the image, which is 40x30",
		"1;2;10;;;":      `y1 is ""`,
		"1;2;ten;20;;":   `x1 is "ten"`,
		"1;2;9;9;40;3":   "the fixation (40, 3) is outside",
		"1;2;9;9;20;3":   "the fixation (20, 3) is outside the box",
		";;;;4;3":        "a fixation needs a box",
	} {
		s, err := parseList("Boxes\nFile;Class;X0;Y0;X1;Y1;Fixation X;Fixation Y\n\na.png;cat;" + row)
		if err != nil {
			t.Fatal(err)
		}
		err = s.Train.Label(0).Target.Check(img)
		got := fmt.Sprint(err)
		named := strings.HasPrefix(got, "list.csv: line 4: ") && strings.Contains(got, want)
		if (err == nil) != (want == "") || err != nil && !named {
			t.Errorf("%s: got %v, want %q", row, err, want)
		}
	}
}

func TestBoxesByCornersOrBySize(t *testing.T) {
	for _, text := range []string{
		"file,label,X,Y,Width,Height\na,b,3,4,10,20",
		"file,label,x,y,bx,by,width,height\na,b,8,14,3,4,10,20",
		"file,label,width,height,x0,y0,x1,y1\na,b,640,480,3,4,13,24",
	} {
		if s, err := parseList(text); err != nil || s.Train.Label(0).Target.Box != image.Rect(3, 4, 13, 24) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestObjectsOfOneImageKnowEachOtherAndStayTogether(t *testing.T) {
	text := "file,label,xmin,ymin,xmax,ymax\n"
	for i := range 60 {
		text += fmt.Sprintf("%d.png,%c,%d,0,99,99\n", i%20, 'a'+i%3, i)
	}
	s, err := parseList(text)
	if got := fmt.Sprint(s.Train.Label(21).Target.Others); err != nil || got != "[(41,0)-(99,99) (1,0)-(99,99)]" {
		t.Errorf("the others are %s (%v)", got, err)
	}
	train, test := Split(s.Train, 0.2, 1)
	held := map[string]int{}
	for i := range test.Len() {
		held[test.Label(i).Name]++
	}
	if len(held) != 4 || test.Len() != 12 || train.Len() != 48 {
		t.Errorf("held out %v, and kept %d", held, train.Len())
	}
}

func TestTargetsMoveWithTheirImages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		move := Augmentation{true, 0.1, 180}.Move(rapid.Uint64().Draw(t, "seed"), 0)
		move.Octaves = rapid.Float64Range(-0.5, 0.5).Draw(t, "octaves")
		img, target := NewImage(90, 70, 1), NewTarget(image.Rect(50, 25, 58, 31))
		for i := range img.Pix {
			if image.Pt(i%90, i/90).In(target.Box) {
				img.Pix[i] = 255
			}
		}
		img, target = move.Image(img), move.Target(target, image.Pt(90, 70))
		for i, v := range img.Pix {
			at := image.Pt(i%90, i/90)
			if v > 128 && !at.In(target.Box.Inset(-1)) || at == target.Fixation && v < 255 {
				t.Fatalf("pixel %v is %d, with the target %+v", at, v, target)
			}
		}
	})
}
