package avs_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/striate/striate/data"
)

// shared returns the path of a real image that is kept outside the repository, or skips the test.
func shared(t testing.TB, name string) string {
	path := filepath.Join("../../../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

func photos(t testing.TB) data.Source {
	return must(data.DefaultReader().List(shared(t, "elongated/angles.csv")))
}

func level(v float64) uint8 { return uint8(max(0, min(math.Round(v), 255))) }

// picture draws a grey image from a function of x and y, which run right and up from its centre.
func picture(width, height int, at func(x, y float64) float64) *data.Image {
	img := data.NewImage(width, height, 1)
	for i := range img.Pix {
		img.Pix[i] = level(at(float64(i%width)-float64(width-1)/2, float64(height-1)/2-float64(i/width)))
	}
	return img
}

// wave is a sine whose crests run along an angle.
func wave(x, y, degrees, period float64) float64 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return math.Sin(1 + 2*math.Pi*(y*cos-x*sin)/period)
}
