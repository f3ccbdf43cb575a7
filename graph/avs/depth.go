package avs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
)

// eightBits returns the image as the retina takes it: its valid part, in square pixels and 8 bits.
//
// A deep image's range fills the levels. Where a small part, such as a bead, is so much brighter or darker than
// the rest that the structure there would be rounded away, that part is clipped. A small object on a ground of
// mere noise is not.
func eightBits(img *data.Image) *data.Image {
	if img = img.Specimen(); img == nil || !img.Deep() {
		return img.Stretched()
	}
	const (
		fewestLevels = 16  // for the bulk of a picture; with fewer, rounding to a level outweighs faint edges
		margin       = 0.5 // of the bulk's range, that is kept on either side of it
	)
	scale := img.Scale()
	left, right := neighbours(img)
	low, high := bulk(left)
	if 255*(high-low) < fewestLevels*(scale.White-scale.Black) && correlated(left, right, low, high) {
		scale.Black = max(scale.Black, low-margin*(high-low))
		scale.White = min(scale.White, high+margin*(high-low))
	}
	return img.Scaled(scale)
}

// neighbours samples pairs of valid pixels that lie side by side, from all over the image.
func neighbours(img *data.Image) (left, right []float64) {
	const side = 64 // of the grid of samples
	rows, step := min(side, img.Height), 1+img.Width/side
	row := make([]float32, img.Width)
	for k := range rows {
		img.Row(row, img.Channels/2, k*img.Height/rows, 0) // green, or grey
		for x := k % step; x+1 < img.Width; x += step {
			if a, b := float64(row[x]), float64(row[x+1]); !math.IsNaN(a+b) && !math.IsInf(a+b, 0) {
				left, right = append(left, a), append(right, b)
			}
		}
	}
	return left, right
}

// bulk is the range of all but the lowest and highest 2% of the values.
func bulk(values []float64) (low, high float64) {
	if len(values) == 0 {
		return 0, 0
	}
	sorted, outliers := slices.Sorted(slices.Values(values)), len(values)/50
	return sorted[outliers], sorted[len(sorted)-1-outliers]
}

// correlated reports whether the pairs that lie within a range are related, by five standard errors.
func correlated(left, right []float64, low, high float64) bool {
	var a, b []float64
	for i := range left {
		if low <= min(left[i], right[i]) && max(left[i], right[i]) <= high {
			a, b = append(a, left[i]), append(b, right[i])
		}
	}
	return low < high && math.Abs(stat.Correlation(a, b, nil)) > 5/math.Sqrt(float64(len(a)))
}
