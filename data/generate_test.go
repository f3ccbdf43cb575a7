package data

import (
	"bytes"
	"image"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// axisOf is the principal axis of some pixels, in degrees.
func axisOf(points []image.Point) float64 {
	var n, x, y, xx, yy, xy float64
	for _, p := range points {
		u, v := float64(p.X), -float64(p.Y)
		n, x, y, xx, yy, xy = n+1, x+u, y+v, xx+u*u, yy+v*v, xy+u*v
	}
	return math.Atan2(2*(xy-x*y/n), xx-x*x/n-yy+y*y/n) * 90 / math.Pi
}

func TestBarsKeepOffTheBorderInThreeColourings(t *testing.T) {
	d, plainGrounds, small := Bars(600, 1), 0, 0
	for i := range d.Len() {
		img, _ := d.Image(i)
		if p := img.Plane(0); p[0] != p[1] || p[1] != p[2] || p[2] != p[3] {
			continue
		}
		if plainGrounds++; 128*128-bytes.Count(img.Plane(0), img.Pix[:1]) <= 39 { // the geometric mean of 3 and 512
			small++
		}
		for j, v := range img.Plane(0) {
			if x, y := j%128, j/128; v != img.Pix[0] && min(x, y, 127-x, 127-y) == 0 {
				t.Fatalf("bar %d touches the border", i)
			}
		}
	}
	if plainGrounds < 360 || plainGrounds > 440 || small < 170 || small > 230 {
		t.Errorf("%d of 600 grounds are constant, and %d of those have a small bar", plainGrounds, small)
	}
}

func TestGeneratedImagesDependOnlyOnSeedAndIndex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed, i := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 39).Draw(t, "i")
		one, other := Mixed(40, seed), Mixed(1000, seed)
		label := one.Label(i)
		a, _ := one.Image(i)
		b, _ := other.Image(i)
		if !slices.Equal(a.Pix, b.Pix) || AngleError(label.Angle, other.Label(i).Angle) != 0 {
			t.Fatal("they differ")
		}
	})
}

func TestRotate(t *testing.T) {
	got := Rotate(&Image{Width: 3, Height: 2, Channels: 1, Pix: []uint8{1, 2, 3, 4, 5, 6}}, 90)
	if got.Width != 2 || !slices.Equal(got.Pix, []uint8{3, 6, 2, 5, 1, 4}) {
		t.Errorf("a quarter turn gave %+v", got)
	}
	img := NewImage(101, 81, 1)
	for i := range img.Pix {
		img.Pix[i] = uint8(100 + 100*max(0, 1-max(i/101-40, 40-i/101)))
	}
	turned := Rotate(img, 30)
	var line []image.Point
	for i, v := range turned.Pix {
		if v > 130 {
			line = append(line, image.Pt(i%turned.Width, i/turned.Width))
		}
	}
	if AngleError(axisOf(line), 30) > 0.5 || slices.Min(turned.Pix) < 80 {
		t.Errorf("the line lies at %v, and the darkest pixel is %d", axisOf(line), slices.Min(turned.Pix))
	}
}

func TestRotatedDoesNotZoom(t *testing.T) {
	disc := NewImage(60, 40, 1)
	for i := range disc.Pix {
		if math.Hypot(float64(i%60)-29.5, float64(i/60)-19.5) < 15 {
			disc.Pix[i] = 200
		}
	}
	brightness := func(img *Image) (mean float64) {
		for _, v := range img.Pix {
			mean += float64(v) / float64(len(img.Pix))
		}
		return mean
	}
	for _, degrees := range []float64{10, 45, 90, 125, -60} {
		turned, _ := Rotated(inMemory{disc}, degrees).Image(0)
		if ratio := brightness(turned) / brightness(disc); math.Abs(ratio-1) > 0.01 {
			t.Errorf("at %v degrees the disc fills %.2f times as much of the image", degrees, ratio)
		}
	}
}

func TestSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, share := rapid.IntRange(4, 200).Draw(t, "n"), rapid.Float64Range(0, 0.99).Draw(t, "share")
		train, test := Split(Bars(n, 1), share, rapid.Uint64().Draw(t, "seed"))
		names, classes := map[string]bool{}, map[int]bool{}
		for i := range train.Len() {
			names[train.Label(i).Name], classes[train.Label(i).Class] = true, true
		}
		for i := range test.Len() {
			names[test.Label(i).Name] = true
		}
		if len(names) != n || train.Len()+test.Len() != n || len(classes) != 4 ||
			math.Abs(float64(test.Len())-share*float64(n)) > 4 {
			t.Fatalf("%d and %d images, %d names, %d classes kept", train.Len(), test.Len(), len(names), len(classes))
		}
	})
}
