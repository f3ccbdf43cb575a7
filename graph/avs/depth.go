package avs

import (
	"math"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/raster"
)

// eightBits returns the image as the retina takes it: its valid part, in square pixels and 8 bits.
//
// A deep image's range fills the levels. Where a small part, such as a bead, is so much brighter or darker than
// the rest that the structure there would be rounded away, that part is clipped. A small object on a ground of
// noise and uneven light is not.
func eightBits(img *data.Image) *data.Image {
	if img = mendSensor(img).Specimen(); img == nil || !img.Deep() {
		return img.Stretched()
	}
	const (
		fewestLevels = 16  // for the bulk of a picture; with fewer, rounding to a level outweighs faint edges
		margin       = 0.5 // of the bulk's range, that is kept on either side of it
	)
	scale := img.Scale()
	low, high := bulk(img)
	if 255*(high-low) < fewestLevels*(scale.White-scale.Black) && hasStructure(img, low, high) {
		scale.Black = max(scale.Black, low-margin*(high-low))
		scale.White = min(scale.White, high+margin*(high-low))
	}
	return img.Scaled(scale)
}

// mendSensor mends faulty columns and rows, provided that the rest has structure to answer by.
// Lines on a ground of noise are the picture, and stay.
func mendSensor(img *data.Image) *data.Image {
	mended := img.Mended()
	if mended == img {
		return img
	}
	if low, high := bulk(mended); !hasStructure(mended, low, high) {
		return img
	}
	return mended
}

// samples is the side of the grid of places at which a deep image is judged.
const samples = 64

// rowOf returns the stored values of a row, in green or grey.
func rowOf(img *data.Image, y int) []float32 {
	row := make([]float32, img.Width)
	img.Row(row, img.Channels/2, y, 0)
	return row
}

// bulk is the range of all but the lowest and highest 2% of the image's values.
func bulk(img *data.Image) (low, high float64) {
	var values []float64
	for y := 0; y < img.Height; y += 1 + img.Height/samples {
		row, step := rowOf(img, y), 1+img.Width/samples
		for x := y % step; x < img.Width; x += step {
			if v := float64(row[x]); !math.IsNaN(v) && !math.IsInf(v, 0) {
				values = append(values, v)
			}
		}
	}
	if len(values) == 0 {
		return 0, 0
	}
	raster.Sort(values)
	outliers := len(values) / 50
	return values[outliers], values[len(values)-1-outliers]
}

// hasStructure reports whether the values within a range are more than noise on a smooth ground.
// Of that alone, the second difference a - 2b + c has one mean square at any spacing and in any direction.
func hasStructure(img *data.Image, low, high float64) bool {
	const widest = 9
	var powers []float64
	fewest := math.Inf(1)
	for _, d := range []int{1, 3, widest} {
		var sums, counts [2]float64 // across, and down
		add := func(direction int, a, b, c float32) {
			if low <= float64(min(a, b, c)) && float64(max(a, b, c)) <= high {
				difference := float64(a-b) + float64(c-b)
				sums[direction] += difference * difference
				counts[direction]++
			}
		}
		for y := widest; y < img.Height-widest; y += 1 + img.Height/samples {
			above, row, below := rowOf(img, y-d), rowOf(img, y), rowOf(img, y+d)
			for x := widest; x < img.Width-widest; x += 1 + img.Width/samples {
				add(0, row[x-d], row[x], row[x+d])
				add(1, above[x], row[x], below[x])
			}
		}
		powers = append(powers, sums[0]/counts[0], sums[1]/counts[1])
		fewest = min(fewest, counts[0], counts[1])
	}
	standardError := 2 / math.Sqrt(fewest) // of the ratio of two mean squares of Gaussian noise
	return slices.Max(powers) > (1+8*standardError)*slices.Min(powers)
}
