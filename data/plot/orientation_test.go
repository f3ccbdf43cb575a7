package plot_test

import (
	"image"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/output"
)

// halves is an image that brightens to the right. Its top half is sure of an angle, and the rest is ground.
func halves(side int, degrees float32) plot.Orientations {
	img, m := data.NewImage(side, side, 1), &orientation.Map{Width: side, Height: side}
	m.Angle, m.Confidence = slices.Repeat([]float32{float32(math.NaN())}, side*side), make([]float32, side*side)
	for i := range img.Pix {
		img.Pix[i] = uint8(i % side * 256 / side)
		if i < side*side/2 {
			m.Angle[i], m.Confidence[i] = degrees, 1
		}
	}
	return plot.Orientations{Image: img, Map: m}
}

func TestHue(t *testing.T) {
	grey := color.RGBA{204, 204, 204, 255}
	for degrees, want := range map[float64]color.RGBA{ // as Python's colorsys gives them, for twice the angle
		0: {204, 102, 102, 255}, 10: {204, 136, 102, 255}, 40: {170, 204, 102, 255}, 70: {102, 204, 136, 255},
		100: {102, 170, 204, 255}, 130: {136, 102, 204, 255}, 160: {204, 102, 170, 255},
		-20: {204, 102, 170, 255}, 370: {204, 136, 102, 255}, -1e-9: {204, 102, 102, 255},
		math.NaN(): grey, math.Inf(1): grey,
	} {
		if got := plot.Hue(float32(degrees), 0.5, 0.8); got != want {
			t.Errorf("%v is %v, want %v", degrees, got, want)
		}
	}
}

func TestLabelsStayInTheirRegions(t *testing.T) {
	o, tile := halves(900, 0), image.Rect(400, 400, 490, 490)
	clear(o.Image.Pix)
	r := plot.Outlined{Pixels: region.Rectangle(tile), Name: "too long a name here", Note: "90°", Angle: 90, Order: 1}
	picture := o.Overlay([]plot.Outlined{r}, nil).(*image.RGBA)
	for i := range 900 * 900 {
		if p := image.Pt(i%900, i/900); picture.Pix[4*i] != 0 && !p.In(tile.Inset(-10)) {
			t.Fatal("it draws at", p)
		}
	}
}

func TestCrowdedPeaksKeepTheLargestLabels(t *testing.T) {
	s := orientation.Summary{Histogram: make([]float64, orientation.Bins)}
	for _, angle := range []float64{40, 50, 60, 120} {
		s.Peaks = append(s.Peaks, orientation.Peak{Angle: angle, Share: 0.25})
	}
	var svg strings.Builder
	if err := (plot.Orientations{}).Histogram("", s).WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(svg.String(), "°, 25%"); n != 3 || strings.Contains(svg.String(), "60.0°") {
		t.Errorf("%d labels", n)
	}
}

func TestColoursLieOverTheImagesBrightness(t *testing.T) {
	picture := halves(256, 60).Colours().(*image.RGBA)
	if picture.Rect != image.Rect(0, 0, 256, 256) {
		t.Fatal(picture.Rect)
	}
	for _, x := range []int{0, 100, 255} {
		if ground := picture.RGBAAt(x, 200); ground.R != uint8(x) || ground.G != ground.R || ground.B != ground.R {
			t.Errorf("ground of level %d is %v", x, ground)
		}
	}
	faint, bright := picture.RGBAAt(0, 9), picture.RGBAAt(255, 9)
	if faint.G < 100 || faint.G > 150 || bright.G != 255 || faint.R|faint.B|bright.R|bright.B != 0 {
		t.Errorf("60 degrees is %v where faint, and %v where bright", faint, bright)
	}
}

func TestTheScaleBarHasItsLength(t *testing.T) {
	for length, want := range map[float64]int{0: 100, 20: 40, plot.NoScaleBar: 0, 5000: 0} {
		o := halves(512, 0)
		clear(o.Image.Pix)
		o.Image.PixelSize, o.ScaleBar = data.PixelSize{X: 0.5, Y: 0.5, Unit: "µm"}, length
		picture, white := o.Colours().(*image.RGBA), 0
		for x := range 512 {
			if picture.RGBAAt(x, 497).G > 127 {
				white++
			}
		}
		if white != want {
			t.Errorf("a bar of %v has %d pixels, want %d", length, white, want)
		}
	}
}

func TestTheGridHasItsSpacing(t *testing.T) {
	o := halves(100, 179.99)
	o.Spacing = 40
	grid := o.Grid()
	if len(grid) != 6 {
		t.Fatal(grid)
	}
	last := grid[5] // It is 20 pixels wide, and a quarter of it is structure.
	offAxis := math.Abs(math.Remainder(last.Angle, 180))
	if last.X != 90 || last.Y != 60 || math.Abs(last.Strength-0.25) > 1e-9 || offAxis > 0.03 {
		t.Errorf("%+v", last)
	}
	picture := o.Vectors().(*image.RGBA) // six times as large
	if on, off := picture.RGBAAt(200, 120), picture.RGBAAt(120, 200); on.R < 250 || on.B > 40 || off.R != off.B {
		t.Errorf("along the stroke is %v, and across it %v", on, off)
	}
}

func BenchmarkMapPicture2048(b *testing.B) {
	o, r := halves(2048, 0), rand.New(rand.NewPCG(1, 1))
	for i := range o.Image.Pix {
		o.Image.Pix[i] = o.Image.Pix[i]/2 + uint8(r.IntN(20))
		o.Map.Angle[i], o.Map.Confidence[i] = float32(i%170)+r.Float32(), r.Float32()
	}
	for b.Loop() {
		if err := output.WritePNG(io.Discard, o.Colours()); err != nil {
			b.Fatal(err)
		}
	}
}
