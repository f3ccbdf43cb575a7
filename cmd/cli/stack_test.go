package cli

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
)

// stack is an ImageJ TIFF of 16-bit gratings. Each page has half the contrast of the last.
func stack(degrees ...float64) []byte { return hyperstack("", degrees...) }

// hyperstack is a stack whose description also has the given lines.
func hyperstack(axes string, degrees ...float64) []byte {
	const side, start = 48, 256
	le, description := binary.LittleEndian, fmt.Sprintf("ImageJ=1.54\nimages=%d\n%s\x00", len(degrees), axes)
	entries := [][4]int{ // tag, type, count and value
		{256, 4, 1, side}, {257, 4, 1, side}, {258, 3, 1, 16}, {262, 3, 1, 1},
		{270, 2, len(description), 128}, {273, 4, 1, start}, {279, 4, 1, 2 * side * side},
	}
	file := le.AppendUint16([]byte("II*\x00\x08\x00\x00\x00"), uint16(len(entries)))
	for _, e := range entries {
		file = le.AppendUint16(le.AppendUint16(file, uint16(e[0])), uint16(e[1]))
		file = le.AppendUint32(le.AppendUint32(file, uint32(e[2])), uint32(e[3]))
	}
	file = append(file, make([]byte, start-len(file))...)
	copy(file[128:], description)
	for page, angle := range degrees {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		for i := range side * side {
			wave := math.Sin((float64(i%side)*sin + float64(i/side)*cos) / 2)
			file = le.AppendUint16(file, uint16(9000+math.Ldexp(8000, -page)*wave))
		}
	}
	return file
}

func TestRowsGiveTheAxesAndArraysThePixelSize(t *testing.T) {
	b := scratch(t)
	b.write("a.tif", hyperstack("channels=2\nframes=2\n", 10, 40, 70, 100))
	b.run(0, "map -o out -save tiff a.tif")
	b.run(0, "map -o out -save tiff -channel 2 -pixel-size 0.25 a.tif") // which leaves two pages of the four
	predicted, _ := b.run(0, "predict -csv -channel 2 a.tif")
	for _, text := range []string{predicted, string(b.read("out/summary.csv"))} {
		rows := b.table(text)
		if len(rows) != 2 || rows[1]["channel"] != "2" || rows[1]["time"] != "2" || !near(rows[1]["angle"], 100) {
			t.Errorf("got %s", text)
		}
	}
	stack, err := data.DefaultReader().Open("out/a-angle.tif")
	b.check(err)
	defer stack.Close()
	array, err := stack.Page(1)
	b.check(err)
	if files, _ := filepath.Glob("out/*.tif"); len(files) != 4 || array.PixelSize.X != 0.25 {
		t.Errorf("wrote %v, with pixels of %v", files, array.PixelSize)
	}
}

func TestPredictionsAreAListOnlyOfWhatWasMeasured(t *testing.T) {
	b := scratch(t)
	b.write("a.tif", hyperstack("channels=2\nframes=2\n", 10, 40, 70, 100))
	for _, c := range []struct{ predict, eval, want string }{
		{"", "", `"count":4,"accuracy":1`},
		{"-channel 2", "-channel 2", `"count":2,"accuracy":1`},
		{"-channel 2", "", "line 2: the answer is for channel 2"},
		{"-channel 2", "-channel 1", "line 2: the answer is for channel 2"},
		{"-rect 0,0,30,30", "", "line 2: the answer is for the region"},
	} {
		list, _ := b.run(0, "predict -csv "+c.predict+" a.tif")
		b.write("list.csv", []byte(list))
		out, log := b.run(strings.Count(c.want, "line"), "eval -json -data list.csv "+c.eval)
		if !strings.Contains(out+log, c.want) {
			t.Errorf("%+v: got %s%s", c, out, log)
		}
	}
}

func TestEachPageOfAStackIsAnImage(t *testing.T) {
	b := scratch(t)
	b.write("in/45/a.TIF", stack(45, 45, 135))
	b.write("in/90/b.png", stripes(48, 90))
	b.write("list.csv", []byte("file,label,split\nin/90/b.png,90,train\nin/45/a.TIF,45,test\n"))
	var scored struct{ Count, Accuracy float64 }
	for args, want := range map[string]float64{"-data in": 4, "-data list.csv -split test": 3} {
		if b.decode("eval "+args, &scored); scored.Count != want || math.Round(scored.Accuracy*want) != want-1 {
			t.Errorf("%s: %+v", args, scored)
		}
	}
	b.run(0, "train -model hmax -set prototypes=2 -set height=68 -data shapes -n 40 -holdout 0 -out run")
	rows, _ := b.run(0, "features -weights run -o f.npy in")
	if strings.Count(rows, "\n") != 4 || !strings.Contains(rows, "a.TIF[3]") {
		t.Errorf("features of %s", rows)
	}
	b.write("in/45/c.png", stack(45, 45))
	b.run(1, "eval -data in")
}

func TestPagesKnowTheirUnits(t *testing.T) {
	b := scratch(t)
	b.write("a.tif", stack(30, 30))
	s, err := data.DefaultReader().Open("a.tif")
	b.check(err)
	defer s.Close()
	for i, span := range []float64{16000, 8000} {
		if _, unit, err := s.Measure(i); err != nil || math.Abs(255*unit/span-1) > 0.02 {
			t.Errorf("page %d: a level is %v, %v", i, unit, err)
		}
	}
}

func TestEnergiesOfPagesCompare(t *testing.T) {
	b := scratch(t)
	b.write("a.tif", stack(30, 30))
	b.run(0, "map -o out -save npy a.tif")
	rows := b.table(string(b.read("out/summary.csv")))
	var first, second float64
	_, err := fmt.Sscan(rows[0]["energy"]+" "+rows[1]["energy"], &first, &second)
	b.check(err)
	pages := b.read("out/a-energy.npy")[128:] // after the header
	alike := bytes.Equal(pages[:len(pages)/2], pages[len(pages)/2:])
	if math.Abs(first/second-4) > 0.1 || alike {
		t.Errorf("energies %v and %v, at half the contrast", first, second)
	}
}

func TestStacksAreHeldOutWhole(t *testing.T) {
	b := scratch(t)
	for i := range 4 {
		b.write(fmt.Sprintf("in/45/%d.tif", i), stack(slices.Repeat([]float64{float64(40 + i)}, 3)...))
	}
	source, err := data.DefaultReader().Folder("in")
	b.check(err)
	kept, held := data.Split(source.Train, 0.25, 1)
	if kept.Len() != 9 || held.Len() != 3 || held.Label(0).Name != held.Label(2).Name {
		t.Errorf("%d pages are kept, and %d held out", kept.Len(), held.Len())
	}
}

func TestResumeNoticesChangedLabels(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate bars -n 8 -o bars")
	b.run(0, "train -model avs144 -data bars -epochs 1 -out run")
	b.run(0, "train -resume run")
	b.write("bars/angles.csv", bytes.ReplaceAll(b.read("bars/angles.csv"), []byte(",45\n"), []byte(",135\n")))
	if _, stderr := b.run(1, "train -resume run"); !strings.Contains(stderr, "labels have changed") {
		t.Error(stderr)
	}
}

func TestVersion(t *testing.T) {
	var v struct{ Version, Kernels string }
	if scratch(t).decode("--version", &v); v.Version == "" || v.Kernels == "" {
		t.Errorf("got %+v", v)
	}
}
