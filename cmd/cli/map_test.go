package cli

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/striate/striate/data"
)

func (b bench) read(path string) []byte {
	contents, err := os.ReadFile(path)
	b.check(err)
	return contents
}

func near(cell string, want float64) bool {
	got, err := strconv.ParseFloat(cell, 64)
	return err == nil && math.Abs(got-want) < 1
}

func TestMapAFolder(t *testing.T) {
	b := scratch(t)
	b.write("in/one/a.png", stripes(80, 150))
	b.write("in/two/A.png", stripes(80, 40))
	b.write("in/z.png", []byte("broken"))
	for range 2 { // the second run must not take the first one's pictures for inputs
		b.run(1, "map in -o in/maps -signed")
		rows := b.table(string(b.read("in/maps/summary.csv")))
		if len(rows) != 3 || !near(rows[0]["angle"], -30) || !near(rows[1]["peak1_angle"], 40) || rows[1]["output"] != "A~2" || rows[2]["error"] == "" {
			t.Fatalf("summary %v", rows)
		}
	}
	if files, _ := filepath.Glob("in/maps/a-*"); len(files) != 10 {
		t.Errorf("wrote %v", files)
	}
	array := b.read("in/maps/a-angle.npy")
	if got := math.Float32frombits(binary.LittleEndian.Uint32(array[len(array)-4*(40*80+40):])); math.Abs(float64(got)+30) > 5 {
		t.Errorf("the angle at the centre is %v", got)
	}
	picture, err := data.Read("in/maps/A~2-map.png")
	if b.check(err); picture.Plane(2)[40*picture.Width+40] > 40 || picture.Plane(1)[40*picture.Width+40] < 150 {
		t.Error("40 degrees is not drawn in yellow-green")
	}
	if rows := b.table(string(b.read("in/maps/a-histogram.csv"))); len(rows) != 180 || rows[0]["angle_deg"] != "-89" || rows[0]["share"] != "0" {
		t.Errorf("histogram %v", rows)
	}
}

func TestMapRegions(t *testing.T) {
	b := scratch(t)
	b.write("a.png", stripes(80, 150))
	mask := data.NewImage(80, 80, 1)
	copy(mask.Pix, bytes.Repeat([]byte{1}, 800))
	var file bytes.Buffer
	b.check(png.Encode(&file, mask))
	b.write("masks/a.tif", file.Bytes())
	b.run(1, "map a.png -o out -save none -mask masks -rect 10,10,20,30 -rect 70,0,20,5")
	rows := b.table(string(b.read("out/summary.csv")))
	if rows[0]["pixels"] != "800" || rows[1]["pixels"] != "600" || !near(rows[1]["angle"], 150) || !strings.Contains(rows[2]["error"], "does not lie inside") {
		t.Errorf("summary %v", rows)
	}
	b.check(os.Mkdir("out/a-map.png", 0o777))
	if _, stderr := b.run(1, "map a.png -o out"); !strings.Contains(stderr, "write out/a-map.png") {
		t.Errorf("a picture that could not be written gave %q", stderr)
	}
}

func TestMapNeverOverwritesWhatIsNotItsOwn(t *testing.T) {
	b := scratch(t)
	b.write("heat.png", stripes(40, 10))
	b.write("heat-map.png", stripes(40, 100))
	for range 2 {
		b.run(0, "map . -o . -save map")
		if rows := b.table(string(b.read("summary.csv"))); len(rows) != 2 || rows[1]["output"] != "heat~2" || !bytes.Equal(b.read("heat-map.png"), stripes(40, 100)) {
			t.Fatalf("summary %v", rows)
		}
	}
	b.write("summary.csv", []byte("my,own\n"))
	b.run(1, "map heat.png -o .")
}

func TestMaskFolderIsMatchedByPath(t *testing.T) {
	b := scratch(t)
	for i, well := range []string{"A", "B"} {
		mask := data.NewImage(40, 40, 1)
		copy(mask.Pix, bytes.Repeat([]byte{255}, 400*(i+1)))
		var file bytes.Buffer
		b.check(png.Encode(&file, mask))
		b.write("masks/"+well+"/img.png", file.Bytes())
		b.write("plate/"+well+"/img.png", stripes(40, 10))
	}
	b.write("plate/C/img.png", stripes(40, 10))
	b.run(1, "map plate -o out -save none -mask masks")
	if rows := b.table(string(b.read("out/summary.csv"))); rows[0]["pixels"] != "400" || rows[1]["pixels"] != "800" || !strings.Contains(rows[2]["error"], "2 masks") {
		t.Errorf("summary %v", rows)
	}
}

func TestASecondMapKeepsTheFirstsResults(t *testing.T) {
	b := scratch(t)
	b.write("one/a.png", stripes(40, 150))
	b.write("two/a.png", stripes(40, 40))
	for _, operand := range []string{"one", "two", "./two/../two/a.png"} {
		b.run(0, "map -save npy -o maps "+operand)
	}
	rows := b.table(string(b.read("maps/summary.csv")))
	if files, _ := filepath.Glob("maps/*-angle.npy"); len(files) != 2 || len(rows) != 2 || !near(rows[0]["angle"], 150) || rows[1]["output"] != "a~2" {
		t.Errorf("wrote %v, and %v", files, rows)
	}
}
