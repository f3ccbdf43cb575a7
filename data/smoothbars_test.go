package data_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/striate/striate/data"
)

// The long axis of the pixels that stand out from the ground is the angle that names the class.
func TestSmoothBarsLieAtTheirAngles(t *testing.T) {
	bars := data.SmoothBars(80, 1)
	for i := range bars.Len() {
		img, err := bars.Image(i)
		if err != nil {
			t.Fatal(err)
		}
		ground := slices.Sorted(slices.Values(img.Pix))[len(img.Pix)/2]
		var mass, sum, squares complex128
		for j, v := range img.Pix {
			weight := complex(max(0, math.Abs(float64(v)-float64(ground))-20), 0)
			at := complex(float64(j%img.Width), -float64(j/img.Width))
			mass, sum, squares = mass+weight, sum+weight*at, squares+weight*at*at
		}
		doubled := squares - sum*sum/mass
		got := math.Atan2(imag(doubled), real(doubled)) * 90 / math.Pi
		want, _ := strconv.ParseFloat(bars.Classes()[bars.Label(i).Class], 64)
		if !(math.Abs(math.Remainder(got-want, 180)) < 5) {
			t.Errorf("bar %d lies at %.1f degrees, not %v", i, got, want)
		}
	}
}
