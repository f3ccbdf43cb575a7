package region

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	_ "github.com/striate/striate/internal/seeded"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(t *testing.T, name string, contents []byte) ([]Shape, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, contents, 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

// describe gives each shape's name, and its area in an image of 100x100 or the first words of its error.
func describe(shapes []Shape) string {
	var all []string
	for _, s := range shapes {
		if pixels, err := s.Fill(image.Rect(0, 0, 100, 100)); err != nil {
			all = append(all, fmt.Sprintf("%s=%.15s", s.Name, err))
		} else {
			all = append(all, fmt.Sprint(s.Name, "=", pixels.Count()))
		}
	}
	return strings.Join(all, "; ")
}

// ImageJ 1.53t wrote the ROIs and measured them: see testdata/Shapes.java.
func TestROIsAsImageJFillsThem(t *testing.T) {
	shapes := must(Read("testdata/RoiSet.zip"))
	for i, row := range must(csv.NewReader(bytes.NewReader(must(os.ReadFile("testdata/imagej.csv")))).ReadAll()) {
		var area, x, y float64
		must(fmt.Sscan(strings.Join(row[1:], " "), &area, &x, &y))
		g := must(shapes[i].Fill(image.Rect(0, 0, 50000, 200))).Geometry(data.PixelSize{})
		t.Logf("%s: %v, and %v", row[0], g, row[1:])
		off := math.Hypot(g.Centre.X-x, g.Centre.Y-y)
		if shapes[i].Name != row[0] || math.Abs(g.Area-area) > 1 || off > 0.02 {
			t.Errorf("%s has %+v, and ImageJ %v", shapes[i].Name, g, row)
		}
	}
	if plane := shapes[len(shapes)-1].Plane; plane != (Plane{Z: 3, Time: 4}) {
		t.Errorf("the last is on %v", plane)
	}
}

func TestADamagedROIIsOneError(t *testing.T) {
	polygon := must(unpack(must(zip.OpenReader("testdata/RoiSet.zip")).File[3]))
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	names := []string{"a.roi", "b.ROI", "__MACOSX/._a.roi", "notes.txt", "in/c.roi", "d.roi"}
	for i, contents := range [][]byte{polygon, polygon[:70], nil, nil, []byte("text"), polygon} {
		must(must(w.Create(names[i])).Write(contents))
	}
	w.Close()
	const want = "polygon=3272; b=the ROI is cut ; c=not an ImageJ R; polygon~2=3272"
	if got := describe(must(read(t, "set.ZIP", file.Bytes()))); got != want {
		t.Error(got)
	}
}

const features = `[
{"type":"Feature","id":"x","geometry":{"type":"Polygon","coordinates":[[[0,0],[10,0],[10,10],[0,10],[0,0]],
 [[2,2],[4,2],[4,4],[2,4],[2,2]]]},"properties":{"name":"ring","classification":{"names":["Tumor","Positive"]},
 "childObjects":[{"type":"Feature","geometry":{"type":"Point","coordinates":[1,1]},"properties":null}]}},
{"type":"Feature","id":7,"geometry":{"type":"MultiPolygon","plane":{"c":-1,"z":2,"t":0},
 "coordinates":[[[[90,0],[120,0],[120,5],[90,5]]],[[[0,0,9],[2,0,9],[2,2,9],[0,2,9]]]]}},
{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[200,0],[210,0],[210,9]]]}},
{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[0,null],[9,0],[9,9]]]}},
{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[0,0],[1e300,0],[9,9]]]}},
{"type":"Feature","geometry":{"type":"Polygon","coordinates":[]}},
{"type":"Feature","geometry":{"type":"LineString","coordinates":[[0,0],[9,9]]}},
{"type":"Feature","geometry":null}, 3]`

func TestGeoJSON(t *testing.T) {
	const want = "ring=96; 7=54; 3=it lies outside; 4=its coordinates; 5=it has a point ; 6=it is empty: it; " +
		"7=it is a line, w; 8=it has no geome; 9=it is malformed; 10=its geometry is"
	for _, text := range []string{features, "\ufeff" + `{"type":"FeatureCollection","features":` + features + "}"} {
		shapes := must(read(t, "a.geojson", []byte(text)))
		if got := describe(shapes); got != want || shapes[0].Class != "Tumor: Positive" {
			t.Errorf("%s, of the class %q", got, shapes[0].Class)
		}
		if got := describe(OnPage(shapes[:2], 3, data.Position{})); got != "7=54" {
			t.Errorf("page 3 has %s", got)
		}
		if got := describe(OnPage(shapes[:1], 3, data.Position{})); got != "ring=96" {
			t.Errorf("shapes of one plane gave %s on another", got)
		}
	}
	for _, text := range []string{"", "{}", features[:99]} {
		if _, err := read(t, "a.json", []byte(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestPoints(t *testing.T) {
	want := []Point{{0.5, 1}, {9.5, 19.5}}
	for _, text := range []string{
		"1,1.5\n10,20\n", "\ufeff1;1,5\r\n\r\n10;20", "1\t1.5\r10\t20\r", "My line\n ,Y,X\n1,1.5,1\n2,20,10\n",
		"sep=,\nMy line,\n# Exported: 2017-07-18\n1,1.5\n10,20\n",
	} {
		if path := must(read(t, "b.csv", []byte(text)))[0].Paths[0]; !slices.Equal(path.Points, want) || path.Closed {
			t.Errorf("%q gave %v", text, path)
		}
	}
	for text, want := range map[string]string{
		"NaN,1\n2,3\n4,5": "line 1", "title\n1,2\n3,\n4,5": "line 3", "1,2,3\n4,5,6": "two numbers a row",
	} {
		if _, err := read(t, "b.csv", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
	if got := describe(must(read(t, "b.csv", []byte("1,1\n11,1\n11,6\n1,6\n1,1\n")))); got != "b=50" {
		t.Errorf("a closed line gave %s", got)
	}
}

func TestLabelImages(t *testing.T) {
	bounds := image.Rect(0, 0, 4, 2)
	deep, colours := image.NewGray16(bounds), image.NewRGBA(bounds)
	indexed := image.NewPaletted(bounds, color.Palette{color.White, color.Black, color.Black})
	for i, label := range []uint8{1, 1, 0, 2, 0, 1, 0, 1} {
		deep.SetGray16(i%4, i/4, color.Gray16{300 * uint16(label)})
		colours.SetRGBA(i%4, i/4, color.RGBA{label, 0, 0, 255})
		indexed.Pix[i] = label
	}
	mask := &image.Gray{Pix: []uint8{255, 0, 0, 255, 0, 255, 0, 0}, Stride: 4, Rect: bounds}
	for want, img := range map[string]image.Image{
		"300=4; 600=1": deep, "#010000=4; #020000=1": colours, "1=4; 2=1": indexed, "1=2; 2=1": mask,
	} {
		var file bytes.Buffer
		_ = png.Encode(&file, img)
		if got := describe(must(read(t, "labels.png", file.Bytes()))); got != want {
			t.Errorf("%s, not %s", got, want)
		}
	}
	if _, err := FromLabels(data.FromFloats(1, 1, 1, []float32{0.5})); err == nil {
		t.Error("a fraction is a label")
	}
}

func ellipse(centre Point, a, b, degrees float64) Shape {
	path := Path{Closed: true}
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for i := range 720 {
		u, v := a*math.Cos(float64(i)*math.Pi/360), b*math.Sin(float64(i)*math.Pi/360)
		path.Points = append(path.Points, Point{centre.X + u*cos - v*sin, centre.Y - u*sin - v*cos})
	}
	return Shape{Paths: []Path{path}}
}

func TestGeometry(t *testing.T) {
	pixels := must(ellipse(Point{100, 90}, 80, 20, 30).Fill(image.Rect(0, 0, 200, 200)))
	g := pixels.Geometry(data.PixelSize{X: 0.5, Y: 0.5, Unit: "µm"})
	if math.Abs(g.Axis-30) > 0.1 || math.Abs(g.Elongation-4) > 0.02 || math.Abs(g.Area-400*math.Pi) > 3 ||
		math.Hypot(g.Centre.X-100, g.Centre.Y-90) > 0.01 {
		t.Errorf("%+v", g)
	}
	box := Rectangle(image.Rect(0, 0, 20, 10))
	if g := box.Geometry(data.PixelSize{X: 1, Y: 2}); !math.IsNaN(g.Axis) {
		t.Errorf("a square in the specimen has %+v", g)
	}
}

func TestSetsAgainstTheirPixels(t *testing.T) {
	bounds := image.Rect(0, 0, 7, 6)
	rapid.Check(t, func(t *rapid.T) {
		levels := rapid.SliceOfN(rapid.Uint8Range(0, 1), 42, 42)
		a, b := levels.Draw(t, "a"), levels.Draw(t, "b")
		set := func(pix []uint8) Pixels { return NonZero(&data.Image{Width: 7, Height: 6, Channels: 1, Pix: pix}) }
		p, q := set(a), set(b)
		both, either := p.Intersect(q), Union(p, q)
		for i := range a {
			if both.Contains(i%7, i/7) != (a[i]&b[i] == 1) || either.Contains(i%7, i/7) != (a[i]|b[i] == 1) {
				t.Fatalf("pixel %d of %v and %v", i, both, either)
			}
		}
		outline, parts := p.Outline(), must(pieces(p))
		if filled := must(Shape{Paths: outline}.fill(bounds)); !slices.Equal(filled, p) {
			t.Fatalf("the outline of %v holds %v", p, filled)
		}
		outer := 0 // Each piece has one outline that runs clockwise.
		for _, path := range outline {
			area := 0.0
			if path.segments(func(a, b Point) { area += a.X*b.Y - a.Y*b.X }); area > 0 {
				outer++
			}
		}
		if outer != len(parts) {
			t.Fatalf("%d pieces in %d outlines", len(parts), outer)
		}
	})
}

func TestTheBoundaryOfADisc(t *testing.T) {
	bounds, centre := image.Rect(0, 0, 200, 160), Point{90, 140} // The image's edge cuts it.
	circle := ellipse(centre, 60, 60, 0)
	for _, shape := range []Shape{circle, {Pixels: must(circle.Fill(bounds))}} {
		b := must(NewBoundary([]Shape{shape}, bounds, data.PixelSize{X: 2, Y: 2, Unit: "µm"}))
		var worst, turned, n float64
		for y := range 140 {
			for x, nearest := range b.Row(y) {
				dx, dy := float64(x)+0.5-centre.X, centre.Y-float64(y)-0.5
				worst = max(worst, math.Abs(nearest.Distance/2-(math.Hypot(dx, dy)-60)))
				turned, n = turned+data.AngleError(nearest.Angle, 90+math.Atan2(dy, dx)*180/math.Pi), n+1
			}
		}
		if worst > 1 || turned/n > 3.5 {
			t.Errorf("distances are up to %.2f pixels off, and angles %.2f degrees on average", worst, turned/n)
		}
		first := must(b.Bands(40))[0]
		half := first.Pixels.Intersect(Rectangle(image.Rect(0, 0, 200, 140))).Count()
		if first.From != -120 || math.Abs(float64(half)/(200*math.Pi)-1) > 0.04 {
			t.Errorf("the innermost band is from %v, with %d pixels above the centre", first.From, half)
		}
	}
	line := Shape{Paths: []Path{{Points: []Point{{0, 50}, {100, 0}}}}}
	b := must(NewBoundary([]Shape{line}, bounds, data.PixelSize{X: 1, Y: 2}))
	if got := b.Row(49)[80]; math.Abs(got.Angle-45) > 1e-6 || math.Abs(got.Distance-79.5/math.Sqrt2) > 0.1 {
		t.Errorf("with oblong pixels: %+v", got)
	}
}

func TestFilesOfInstruments(t *testing.T) {
	const dir = "../../../shared/data/instruments/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip(err)
	}
	cells := must(Read(dir + "microtubules_RoiSet.zip"))
	for _, cell := range cells { // ImageJ names each by the row and column of its middle.
		box := must(cell.Fill(image.Rect(0, 0, 2000, 2000))).Bounds()
		var x, y int
		must(fmt.Sscanf(cell.Name, "%d-%d", &y, &x))
		if middle := box.Min.Add(box.Max).Div(2); len(cells) != 14 || !middle.In(image.Rect(x-2, y-2, x+3, y+3)) {
			t.Errorf("%s, of %d, lies in %v", cell.Name, len(cells), box)
		}
	}
	a, b := must(Read(dir+"mask-particles.tif")), must(Read(dir+"mask-particles.png"))
	if len(a) == 0 || describe(a) != describe(b) {
		t.Errorf("one mask gave %s and %s", describe(a), describe(b))
	}
}

func FuzzROI(f *testing.F) {
	for _, file := range must(zip.OpenReader("testdata/RoiSet.zip")).File {
		f.Add(must(unpack(file)))
	}
	fuzz(f, parseLoneROI)
}

func FuzzROISet(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/RoiSet.zip")))
	fuzz(f, parseROISet)
}

func FuzzGeoJSON(f *testing.F) {
	f.Add([]byte(features))
	f.Add([]byte(`{"type":"Polygon","coordinates":[[[1,2],[30,4.5],[9,50]]]}`))
	fuzz(f, parseGeoJSON)
}

func FuzzPoints(f *testing.F) {
	f.Add([]byte("1,2\n30,4.5\n9,50\n1,2\n"))
	f.Add([]byte("title\nx;y\n1;2\n30;4,5\n"))
	fuzz(f, parsePoints)
}

// fuzz checks that whatever is read can be filled within an image, and made a boundary.
func fuzz(f *testing.F, parse func([]byte) ([]Shape, error)) {
	f.Fuzz(func(t *testing.T, contents []byte) {
		bounds := image.Rect(0, 0, 32, 32)
		shapes, _ := parse(contents)
		for _, s := range shapes {
			if pixels, err := s.Fill(bounds); err == nil && (pixels.Count() < 1 || !pixels.Bounds().In(bounds)) {
				t.Errorf("%q fills %v", s.Name, pixels)
			}
		}
		if b, err := NewBoundary(shapes, bounds, data.PixelSize{}); err == nil {
			must(b.Bands(8))
		}
	})
}
