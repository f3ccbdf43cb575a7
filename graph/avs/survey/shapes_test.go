package survey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/raster"
	"github.com/striate/striate/internal/tiff"
)

func (s *study) draw(path string, width, height int, level func(x, y float64) int) {
	img := image.NewGray16(image.Rect(0, 0, width, height))
	for i := range width * height {
		v := level(float64(i%width)+0.5, float64(i/width)+0.5)
		img.Pix[2*i], img.Pix[2*i+1] = uint8(v>>8), uint8(v)
	}
	var file bytes.Buffer
	s.check(png.Encode(&file, img))
	s.write(path, file.String())
}

func stripe(x, y, degrees float64) int {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return int(2000 + 1000*math.Sin(0.8*(x*sin+y*cos)))
}

func (s *study) measure(reference *float64, paths ...string) []Row {
	mapper := must(NewOrientation(avs.DefaultField(), 0))
	mapper.Reference = reference
	return must(Run(context.Background(), s.maps, mapper, s.options, paths...))
}

func TestCellsAndTheirAxes(t *testing.T) {
	s := newStudy(t)
	// Two cells, of 80x40 and 40x80 pixels, in ground that runs at 30 degrees on the left and 120 on the right.
	s.draw("in/a.png", 200, 120, func(x, y float64) int { return stripe(x, y, 30+90*math.Floor(x/100)) })
	s.draw("in/a_cp_masks.png", 200, 120, func(x, y float64) int {
		if p := image.Pt(int(x), int(y)); p.In(image.Rect(10, 40, 90, 80)) {
			return 7
		} else if p.In(image.Rect(130, 20, 170, 100)) {
			return 300
		}
		return 0
	})
	s.options = Options{Regions: []Region{{Shapes: "in"}}, Save: []string{"histogram", "overlay"}}
	s.options.Reader.PixelSize = data.PixelSize{X: 0.5, Y: 0.5, Unit: "µm"}
	for i, row := range s.measure(new(45.0), "in") {
		got := row.Result.(Statistics)
		if math.Abs(got.Shape.ToAxis.Angle-30) > 4 || math.Abs(got.ToReference.Angle-[]float64{15, 75}[i]) > 4 {
			t.Errorf("%v", row)
		}
	}
	const want = "7:50:60:800:µm:0:2 300:150:60:800:µm:90:2"
	if got := s.summary("region", "x", "y", "area", "unit", "axis", "elongation"); got != want {
		t.Error(got)
	}
	if got := strings.Join(s.files(), " "); got != "a-histogram.csv a-histogram.png a-regions.png report.html" {
		t.Error(got)
	}
}

func TestAFaultyShapeHasItsOwnRow(t *testing.T) {
	s := newStudy(t)
	s.image("a.png", 1)
	s.run("a.png") // Its row must not hold the others back.
	box := func(name string, x int) string {
		const feature = `{"type":"Feature","properties":{"name":%q},` +
			`"geometry":{"type":"Polygon","coordinates":[[[%[2]d,0],[%[3]d,0],[%[3]d,4],[%[2]d,4]]]}}`
		return fmt.Sprintf(feature, name, x, x+4)
	}
	s.write("a.geojson", "["+box("=A1", 0)+","+box("far", 99)+`,{"type":"Feature"},`+box("edge", 14)+"]")
	s.options.Regions = []Region{{Shapes: "a.geojson"}}
	s.run("a.png")
	if got := s.summary("region", "pixels"); got != "'=A1:16 far: 3: edge:8" {
		t.Error(got)
	}
	s.options.Regions = []Region{{Grid: 10}}
	s.run("a.png")
	if got := s.summary("region", "pixels"); got != "10x10+0+0:100 6x10+10+0:60 10x6+0+10:60 6x6+10+10:36" {
		t.Error(got)
	}
}

func TestEachImageFindsItsOutlines(t *testing.T) {
	for image, outlines := range map[string]string{
		"a.png": "A.csv", "b.png": "Boundary for b.png.csv",
		"c.ome.tif": "c.ome.tif_ROIs.csv", "d.png": "d-boundary.csv",
	} {
		s := newStudy(t)
		s.image("in/"+image, 1)
		s.write("lines/"+outlines, "1,1\n5,1\n5,3\n1,3\n1,1")
		s.write("lines/other.csv", "1,1\n2,2")
		s.options.Regions = []Region{{Shapes: "lines"}}
		if s.run("in"); s.summary("pixels") != "8" {
			t.Errorf("%s with %s: %s", image, outlines, s.summary("error"))
		}
	}
}

func TestBandsOfABoundary(t *testing.T) {
	s := newStudy(t)
	// Rings reach 64 pixels from a disc, and stripes at 0 lie beyond them.
	radius := func(x, y float64) float64 { return math.Hypot(x-128, y-128) }
	s.draw("a.png", 256, 256, func(x, y float64) int {
		if radius(x, y) < 104 {
			return stripe(0, radius(x, y), 0)
		}
		return stripe(x, y, 0)
	})
	s.draw("disc.png", 256, 256, func(x, y float64) int { return max(0, int(41-radius(x, y))) })
	s.options.Regions = []Region{{Boundary: "disc.png", Band: Length{Value: 16, Microns: true}}}
	if rows := s.measure(nil, "a.png"); rows[0].Err != nil || !strings.Contains(rows[1].String(), "-pixel-size") {
		t.Errorf("with no pixel size: %v", rows)
	}
	s.options.Reader.PixelSize = data.PixelSize{X: 0.5, Y: 0.5, Unit: "µm"}
	rows := s.measure(nil, "a.png")
	const want = "all:: 16 to 32 µm inside:-32:-16 0 to 16 µm inside:-16:0 0 to 16 µm:0:16 16 to 32 µm:16:32 32 to"
	if got := s.summary("region", "distance_from", "distance_to"); !strings.HasPrefix(got, want) {
		t.Fatal(got)
	}
	near, far := rows[3].Result.(Statistics).ToBoundary, rows[6].Result.(Statistics).ToBoundary
	if near.Angle > 3 || near.Along < 0.9 || math.Abs(far.Mean-45) > 6 {
		t.Errorf("rings have %+v, and stripes %+v", near, far)
	}
}

// stack writes pages of 2x1 pixels, in 2 channels and 3 frames, whose levels count from 10.
func (s *study) stack(path string) {
	layout := tiff.FloatStack{Width: 2, Height: 1, Pages: 6, Axes: raster.Position{Channel: 2, Time: 3}}
	layout.PixelSize, layout.Steps.Seconds = raster.PixelSize{X: 0.5, Y: 0.5, Unit: raster.Micron}, 90
	var file bytes.Buffer
	s.check(layout.WriteHeader(&file))
	s.check(writeFloats(&file, []float32{10, 0, 11, 0, 12, 0, 13, 0, 14, 0, 15, 0}))
	s.write(path, file.String())
}

// frames gives the first value of each page of an array.
func frames(path string) (values []float32) {
	stack := must(data.DefaultReader().Open(path))
	defer stack.Close()
	for i := range stack.Len() {
		values = append(values, 0)
		must(stack.Page(i)).Row(values[i:], 0, 0, 0)
	}
	return values
}

func (s *study) wantFrames(files, values string) {
	s.Helper()
	if got := strings.Join(s.files(), " "); got != files {
		s.Fatalf("the files are %s", got)
	}
	if got := fmt.Sprint(frames("maps/a-angle.tif")); got != values {
		s.Fatalf("the stack holds %s", got)
	}
}

func TestAStackHasOneFileAnArray(t *testing.T) {
	s := newStudy(t)
	s.stack("a.tif")
	s.options.Save = []string{"tiff", "npy", "series"}
	s.run("a.tif", "a.tif")
	s.wantFrames("a-angle.npy a-angle.tif a-series.png", "[10 11 12 13 14 15]")
	stack := must(data.DefaultReader().Open("maps/a-angle.tif"))
	last := must(stack.Page(5))
	if _, seconds := stack.Steps(); last.Position.Channel != 2 || last.Position.Time != 3 || last.PixelSize.X != 0.5 ||
		seconds != 90 || !strings.Contains(s.read("maps/a-angle.npy"), "(6,1,1,)") {
		t.Errorf("the last page: %+v, %v, %v s", last.Position, last.PixelSize, seconds)
	}
	s.check(stack.Close())

	s.options = Options{Save: []string{"tiff"}, Reader: data.Reader{Channel: 2}}
	s.run("a.tif")
	s.wantFrames("a-angle.tif", "[11 13 15]")
	if got := s.summary("stack", "channel", "time"); got != "a:2:1 a:2:2 a:2:3" {
		t.Error(got)
	}
	s.image("maps/a-angle.tif", 9) // A user saves over it.
	s.run("a.tif")
	s.wantFrames("a-angle.tif a~2-angle.tif", "[9]")
	s.options.Save = nil
	s.run("a.tif")
	s.wantFrames("a-angle.tif", "[9]")
}

func TestAPageThatFailsInAStack(t *testing.T) {
	s := newStudy(t)
	s.stack("a.tif")
	s.options.Save, s.fails = []string{"tiff"}, 12
	s.run("a.tif")
	s.wantFrames("a-angle.tif", "[10 11 NaN 13 14 15]")
	s.fails = 15 // This one has a result to keep.
	s.run("a.tif")
	s.wantFrames("a-angle.tif", "[10 11 12 13 14 15]")
}

func TestAStackThatWasCutShortGoesOn(t *testing.T) {
	for stopAt := 1; stopAt <= 6; stopAt++ {
		for _, lose := range []bool{false, true} {
			s := newStudy(t)
			s.stack("a.tif")
			s.options.Save = []string{"tiff", "series", "map"}
			cut := must(Open(s.maps, &s.meter, s.options))
			_ = cut.Map(context.Background(), data.Files("a.tif"), func(r Row) error {
				return map[int]error{stopAt: os.ErrClosed}[r.Page]
			})
			s.check(errors.Join(cut.folder.file.Close(), cut.folder.journal.file.Close()))
			cut.folder.unlock()
			again := 6 - stopAt
			if lose {
				s.check(os.Remove("maps/a-page1-map.png"))
				again++
			}
			s.calls.Store(0)
			rows := s.run("a.tif")
			if got := fmt.Sprint(frames("maps/a-angle.tif")); got != "[10 11 12 13 14 15]" || len(s.files()) != 8 ||
				int(s.calls.Load()) != again || slices.ContainsFunc(rows, func(r Row) bool { return r.Stack != "a" }) {
				t.Errorf("stopped at %d: %s in %v, after %d more pages", stopAt, got, s.files(), s.calls.Load())
			}
		}
	}
}

func TestPagesAreLaidOutAsImageJDoes(t *testing.T) {
	var positions []data.Position
	for i := range 6 { // Depth changes fastest.
		positions = append(positions, data.Position{Z: i%3 + 1, Channel: i/3 + 1})
	}
	if axes, slots := hyperstack(positions); fmt.Sprint(axes.Channel, axes.Z, slots) != "2 3 [0 2 4 1 3 5]" {
		t.Error(axes, slots)
	}
	if axes, slots := hyperstack(positions[:5]); axes != (raster.Position{}) || !slices.IsSorted(slots) {
		t.Error(axes, slots)
	}
}

// BenchmarkCells maps 4 megapixels as one region, and as 5,041.
func BenchmarkCells(b *testing.B) {
	for _, side := range []float64{1988, 28} {
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			s := newStudy(b)
			label := func(x, y float64) int { return 2 + int(y/side)*71 + int(x/side) }
			s.draw("labels.png", 1988, 1988, label)
			s.draw("a.png", 1988, 1988, func(x, y float64) int { return stripe(x, y, float64(37*label(x, y))) })
			s.options.Regions = []Region{{Shapes: "labels.png"}}
			s.options.Save = []string{"map", "histogram", "overlay"}
			for b.Loop() {
				s.measure(nil, "a.png")
			}
		})
	}
}
