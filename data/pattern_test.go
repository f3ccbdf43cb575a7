package data_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
)

func ExamplePattern() {
	bar := data.NewPattern("bar")
	bar.Size, bar.Length, bar.Width, bar.Angle = 5, 5, 1, 45
	img, _ := bar.Image()
	for row := range slices.Chunk(img.Pix, img.Width) {
		fmt.Printf("%d\n", row)
	}
	// Output:
	// [127 127 127 127 127]
	// [127 127 127 255 127]
	// [127 127 255 127 127]
	// [127 255 127 127 127]
	// [127 127 127 127 127]
}

func TestPatternBarHasItsAreaAndAngle(t *testing.T) {
	for angle := 0.0; angle < 180; angle += 17 {
		bar := data.NewPattern("bar")
		bar.Angle, bar.Smooth, bar.Background = angle, true, 0
		img, _ := bar.Image()
		var area, a, b float64
		for i, v := range img.Pix {
			x, y, mass := float64(i%64)-31.5, 31.5-float64(i/64), float64(v)/128
			area, a, b = area+mass, a+mass*(x*x-y*y), b+mass*2*x*y
		}
		if axis := math.Atan2(b, a) * 90 / math.Pi; math.Abs(area-48*4) > 2 || data.AngleError(axis, angle) > 0.2 {
			t.Errorf("at %v degrees the bar has area %.1f and axis %.2f", angle, area, axis)
		}
	}
}

func TestPatternGratingAndEdge(t *testing.T) {
	p := data.NewPattern("grating")
	p.Size, p.Angle, p.Period, p.Contrast, p.Smooth = 9, 90, 4, 0.5, true
	if img, _ := p.Image(); !slices.Equal(img.Pix[:9], []uint8{191, 127, 63, 127, 191, 127, 63, 127, 191}) {
		t.Errorf("the grating's row is %v", img.Pix[:9])
	}
	p = data.NewPattern("edge")
	p.Size, p.Offset = 4, 1
	if img, _ := p.Image(); img.Pix[3] != 255 || img.Pix[4] != 0 {
		t.Errorf("the edge is %v, not under the first row", img.Pix)
	}
}

func TestPatternSweep(t *testing.T) {
	bar := data.NewPattern("bar")
	if s, err := bar.Sweep("contrast=0.3:0:-0.1"); err != nil || !slices.Equal(s.Values, []float64{0.3, 0.2, 0.1, 0}) {
		t.Errorf("got %v, %v", s.Values, err)
	}
	for spec, want := range map[string]string{
		"period": "choose from angle", "angle=0:1": "from:to:step", "angle=0:9:0": "from:to:step",
		"angle=9:0:1":  "from:to:step",
		"angle=0:1:1x": "from:to:step", "angle=0:NaN:1": "from:to:step", "angle=0:1:1e-9": "10000",
		"contrast=0:2:1": "outside -1 to 1",
	} {
		if _, err := bar.Sweep(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}
