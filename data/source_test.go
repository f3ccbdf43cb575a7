package data

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describeSource gives the classes, the number of training images, and each image's name, class and angle.
func describeSource(s Source, err error) string {
	if err != nil {
		return err.Error()
	}
	all := s.All()
	text := fmt.Sprint(all.Classes(), s.Train.Len())
	for i := range all.Len() {
		l := all.Label(i)
		text += fmt.Sprintf(" %s:%d:%g", filepath.Base(l.Name), l.Class, l.Angle)
	}
	return text
}

func TestClassFolders(t *testing.T) {
	for paths, want := range map[string]string{
		"dog/a cat/b cat/.c":        "[cat dog] 2 b:0:NaN a:1:NaN",
		"0/a 135/b 45/c":            "[0 135 45] 3 a:0:NaN b:1:NaN c:2:NaN",
		"30deg/a -10°/b":            "[-10° 30deg] 2 b:0:NaN a:1:NaN",
		"0/a 45/b 90/c 135/d":       "[0 45 90 135] 4 a:0:0 d:3:135 b:1:45 c:2:90",
		"0°/a 45°/b 90°/c -45°/d":   "[0 45 90 135] 4 d:3:135 a:0:0 b:1:45 c:2:90",
		"0°/a 90°/b 180°/c 270°/d":  "[0° 180° 270° 90°] 4",
		"Train/x/a val/y/b extra/c": "[x y] 1 a:0:NaN b:1:NaN",
		"train/a test/b extra/c":    "no class folders",
		"train/x/a train/y/b new/c": `"train" holds class folders, but "new" does not`,
		"cat/a run/config.json":     "[cat] 1",
		"train/a bus/b":             "[bus train] 2",
		"0/a 1/b":                   "[0 1] 2 a:0:NaN b:1:NaN",
		"train/x/a test/y/b":        "[x y] 1 a:0:NaN b:1:NaN",
		"cat/a dog/.DS_Store":       `class "dog" is empty`,
		"pictures-with-no-folders":  "no class folders",
	} {
		files := map[string]string{}
		for _, path := range strings.Fields(paths) {
			if files[path] = onePixel; filepath.Ext(path) == ".json" {
				files[path] = "{}"
			}
		}
		if got := describeSource(DefaultReader().Folder(makeTree(t, files))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

var listCases = map[string]string{
	"file,label\na,dog\nb,cat":                       "[cat dog] 2 a:1:NaN b:0:NaN",
	"file,label\na,0\nb,45\nc,90\nd,135\ne,none":     "[0 45 90 135] 5 a:0:0 b:1:45 c:2:90 d:3:135 e:-1:NaN",
	"file,label\na,0\nb,45\nc,135\nd,control":        "[0 135 45 control] 4",
	"Filename,Angle\na,30\nb,1.5":                    "[0 45 90 135] 2 a:1:30 b:0:1.5",
	"file,angle\na,3\nb,1.5":                         "may be in radians",
	"file,Angle (rad)\na,3":                          "the columns are file, angle_rad",
	"file,angle,label\na,30,cat":                     "[cat] 1 a:0:NaN",
	"file,page,angle,label\na,1,30,45":               "[0 45 90 135] 1 a:1:30",
	"file,angle,label,confidence\na,30,45,1\nb,,,0":  "2 a:1:30 b:-1:NaN",
	"file,page,label\na,0,x":                         `line 2: page is "0": count pages from 1`,
	"file,label,split\na,x,val\nb,x,train":           "[x] 1 b:0:NaN a:0:NaN",
	"file,label,split\na,x,test\nb,x,val\nc,x,train": "[x] 2 b:0:NaN c:0:NaN a:0:NaN",
	"file,label\na,0\nb,45\nc,90\nd,135\ne,n/a":      `line 6: label is "n/a"`,
	"Title\n\nfile,angle_deg\na,1\nb,":               "line 5: angle_deg is blank",
	"file,angle_deg\na,12,5":                         `line 2: "5" lies past the last column`,
	"file,label\na,Cat\nb,cat":                       "line 3: label is \"cat\": an earlier row has \"Cat\"",
	"file,label\n\xe9,x":                             "CSV UTF-8",
	"file,label\n\"a,x\nb,x":                         "line 2: a stray quotation mark",
	"file,label,split\na,x,tran":                     `line 2: split is "tran"`,
	"name,class\na,x":                                "no header row",
}

func parseList(text string) (Source, error) {
	s, err := parseListSheet([]byte(text))
	if err != nil {
		return Source{}, err
	}
	return DefaultReader().listed(s, "list.csv")
}

func TestAnglesAreReadBeforeTheyAreTurned(t *testing.T) {
	s, err := parseList("file,label\na,30deg\nb,none\nc,40°")
	s.Train = AsAngles(Sample(SaltAndPepper(Rotated(s.Train, 50), 0, 1), 9))
	if got := describeSource(s, err); got != "[0 45 90 135] 3 a:2:80 b:-1:NaN c:2:90" {
		t.Error(got)
	}
}

func TestLists(t *testing.T) {
	for text, want := range listCases {
		if got := describeSource(parseList(text)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestListDialectsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "spelling") }
		sep, end := pick(",", ";", "\t"), pick("\n", "\r\n", "\r")
		text := pick("", "\ufeff") + pick("", `My "best" photos`+end) +
			pick("file", " File ") + sep + pick("angle_deg", "Angle (deg)", "Angle (°)", "ANGLE") + end +
			pick("", end, sep+end) +
			pick("d/a.png", `d\a.png`) + sep + pick("157.5", `"157,5"`, "-22.5", "157.5°") + end +
			"b.png" + sep + pick("null", "None", "NaN") + pick("", end)
		got := describeSource(parseList(text))
		if got != "[0 45 90 135] 2 a.png:0:157.5 b.png:-1:NaN" {
			t.Fatalf("%q gave %s", text, got)
		}
	})
}

func TestListReadsImagesBesideIt(t *testing.T) {
	dir := makeTree(t, map[string]string{"l.csv": "file,label\nd\\a,x\ngone,x", "d/a": onePixel})
	s, err := DefaultReader().List(filepath.Join(dir, "l.csv"))
	if err != nil || s.Test != nil {
		t.Fatal(s, err)
	}
	if m, err := s.Train.Image(0); err != nil || string(m.Pix) != "x" {
		t.Error(m, err)
	}
	if _, err := s.Train.Image(1); err == nil {
		t.Error("read a missing file")
	}
}

func FuzzList(f *testing.F) {
	for text := range listCases {
		f.Add([]byte(text))
	}
	f.Add([]byte("file,class,x0,y0,x1,y1,fixation_x,fixation_y,mask\na,cat,1,2,8,9,3,4,m\na,dog,0,0,5,5,,,\n"))
	f.Add([]byte("file,page,class,x,y,width,height\na,1,cat,1,2,8,7\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parseList(string(text))
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("an error of several lines: %v", err)
			}
			return
		}
		for all, i := s.All(), 0; i < all.Len(); i++ {
			l, img := all.Label(i), NewImage(10, 10, 1)
			if l.Class < -1 || l.Class >= len(all.Classes()) || l.Angle < 0 || l.Angle >= 180 {
				t.Fatalf("label %v", l)
			}
			if l.Target != nil && l.Target.Check(img) == nil && !l.Target.Box.Overlaps(img.Bounds()) {
				t.Fatalf("target %v passed", l.Target)
			}
		}
	})
}
