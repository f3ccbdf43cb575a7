package cli

import (
	"bytes"
	"encoding/binary"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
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
		b.run(1, "map in -o in/maps -signed -save map,vectors,histogram,svg,npy,tiff")
		rows := b.table(string(b.read("in/maps/summary.csv")))
		if len(rows) != 3 || !near(rows[0]["angle"], -30) || !near(rows[1]["peak1_angle"], 40) ||
			rows[1]["output"] != "A~2" || rows[2]["error"] == "" {
			t.Fatalf("summary %v", rows)
		}
	}
	if files, _ := filepath.Glob("in/maps/a-*"); len(files) != 15 {
		t.Errorf("wrote %v", files)
	}
	array := b.read("in/maps/a-angle.npy")
	centre := array[len(array)-4*(40*80+40):]
	if got := math.Float32frombits(binary.LittleEndian.Uint32(centre)); math.Abs(float64(got)+30) > 5 {
		t.Errorf("the angle at the centre is %v", got)
	}
	picture, err := data.Read("in/maps/A~2-map.png")
	b.check(err)
	r, g, blue, _ := picture.At(40, 40).RGBA()
	if g < r || r < g/2 || blue > g/4 { // at the image's own brightness
		t.Errorf("40 degrees is drawn in %v, not yellow-green", picture.At(40, 40))
	}
	rows := b.table(string(b.read("in/maps/a-histogram.csv")))
	if len(rows) != 180 || rows[0]["angle_deg"] != "-89" || !near(rows[0]["share"], 0) {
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
	if rows[0]["pixels"] != "800" || rows[1]["pixels"] != "600" || !near(rows[1]["angle"], 150) ||
		!strings.Contains(rows[2]["error"], "does not lie inside") {
		t.Errorf("summary %v", rows)
	}
	_, stderr := b.run(1, "map a.png -o out -mask mistyped.png")
	if !strings.Contains(stderr, "mistyped.png: no such") {
		t.Errorf("a mask that is not there gave %q", stderr)
	}
}

func TestMapCellsBandsAndDefects(t *testing.T) {
	b := scratch(t)
	b.write("a.png", stripes(80, 150))
	b.write("line.csv", []byte("1,11\n80,11\n"))
	names := func(dir string) string {
		files, _ := filepath.Glob(dir + "/a-*")
		return strings.ReplaceAll(filepath.ToSlash(strings.Join(files, " ")), dir+"/a-", "")
	}
	if b.run(0, "map a.png -o plain"); names("plain") != "histogram.csv histogram.png image.png map.png" {
		t.Errorf("by default: %s", names("plain"))
	}
	b.run(0, "map a.png -o out -grid 40 -boundary line.csv -band 20um -pixel-size 0.5 "+
		"-reference 90 -save order,defects")
	rows := b.table(string(b.read("out/summary.csv")))
	toBoundary, _ := strconv.ParseFloat(rows[4]["angle_to_boundary"], 64)
	toReference, _ := strconv.ParseFloat(rows[0]["angle_to_reference"], 64)
	if len(rows) != 6 || rows[3]["x"] != "60" || rows[3]["area"] != "400" || rows[5]["distance_from"] != "20" ||
		math.Abs(toBoundary-30) > 4 || math.Abs(toReference-60) > 4 {
		t.Errorf("summary %v", rows)
	}
	if got := names("out"); got != "defects.csv map.png order.csv order.png" {
		t.Errorf("wrote %s", got)
	}
	for _, misuse := range []string{"-grid 2", "-band 9", "-boundary line.csv -band -3", "-reference north"} {
		b.run(2, "map a.png -o out "+misuse)
	}
}

func TestReportGivesEachRegionItsOwnHistogram(t *testing.T) {
	b := scratch(t)
	b.write("a.png", stripes(80, 30))
	b.run(0, "map a.png -o out -grid 40 -rect 0,0,50,50")
	// Four tiles share the page's histogram, and then the rectangle has its own.
	got := regexp.MustCompile(`a-histogram\d*\.png`).FindAllString(string(b.read("out/report.html")), -1)
	if want := strings.Repeat("a-histogram.png ", 4) + "a-histogram5.png"; strings.Join(got, " ") != want {
		t.Errorf("the report shows %v, want %s", got, want)
	}
}

func TestMapNeverOverwritesWhatIsNotItsOwn(t *testing.T) {
	b := scratch(t)
	b.write("heat.png", stripes(40, 10))
	b.write("heat-map.png", stripes(40, 100))
	for range 2 {
		b.run(0, "map . -o . -save map")
		rows := b.table(string(b.read("summary.csv")))
		if len(rows) != 2 || rows[1]["output"] != "heat~2" || !bytes.Equal(b.read("heat-map.png"), stripes(40, 100)) {
			t.Fatalf("summary %v", rows)
		}
	}
	b.write("summary.csv", []byte("my,own\n"))
	b.run(1, "map heat.png -o .")
}

func TestOwnResultsAreNotMeasuredAgain(t *testing.T) {
	b := scratch(t)
	b.write("in/a.png", stripes(40, 150))
	b.run(0, "map -o in/maps -save map,npy,tiff in")
	b.run(0, "plot -only dendrite -o in")
	all, _ := filepath.Glob("in/*.png")
	for _, operands := range []string{"in", strings.Join(all, " ") + " in/maps/a-angle.npy in/maps/a-angle.tif"} {
		if out, _ := b.run(0, "predict "+operands); strings.Count(out, "\n") != 1 {
			t.Errorf("%s gave %s", operands, out)
		}
	}
}

func TestPredictRegions(t *testing.T) {
	b := scratch(t)
	// The left half runs at 30 degrees and the right at 120. The mask is a disc on the right.
	img, mask := data.NewImage(160, 80, 1), data.NewImage(160, 80, 1)
	for i := range img.Pix {
		x, y := float64(i%160), float64(i/160)
		sin, cos := math.Sincos((30 + 90*math.Floor(x/80)) * math.Pi / 180)
		img.Pix[i] = uint8(128 + 100*math.Sin((x*sin+y*cos)/2))
		if math.Hypot(x-120, y-40) < 36 {
			mask.Pix[i] = 1
		}
	}
	for name, picture := range map[string]*data.Image{"in/a.png": img, "in/mask.png": mask} {
		var file bytes.Buffer
		b.check(png.Encode(&file, picture.Standard()))
		b.write(name, file.Bytes())
	}
	out, _ := b.run(1, "predict -csv -rect 0,0,80,80 -mask in/mask.png -rect 100,0,80,80 in")
	rows := b.table(out)
	if len(rows) != 3 || rows[1]["region"] != "mask.png" || !strings.Contains(rows[2]["error"], "does not lie inside") {
		t.Fatal(out)
	}
	for i, want := range []float64{30, 120} {
		if got, _ := strconv.ParseFloat(rows[i]["angle"], 64); math.Abs(got-want) > 2 {
			t.Errorf("%v is not at %v degrees", rows[i], want)
		}
	}
}

func TestAKilledGenerateIsNoDataset(t *testing.T) {
	b := scratch(t)
	b.write("bars/.generating/images/45/bars-000009.png", stripes(40, 45))
	if _, stderr := b.run(1, "eval -data bars"); !strings.Contains(stderr, "has not finished") {
		t.Error(stderr)
	}
	b.run(0, "generate bars -n 4 -o bars")
	if files := data.Files("bars"); len(files) != 4 {
		t.Errorf("the second try left %v", files)
	}
	b.run(1, "generate bars -n 4 -o bars")
}
