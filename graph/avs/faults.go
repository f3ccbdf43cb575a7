package avs

import (
	"math"
	"slices"

	"github.com/striate/striate/data"
)

// mendSensor returns a deep grey image with its faulty columns and rows taken from their neighbours, provided
// that the rest has structure to answer by. Lines on a ground of noise are the picture, and stay.
// Colour cameras blend a fault into its neighbours, so their images are left alone.
func mendSensor(img *data.Image) *data.Image {
	if img == nil || !img.Deep() || img.Channels != 1 {
		return img
	}
	columns := faultyLines(img.Width, img.Height, func(row []float32, y int) { img.Row(row, 0, y, 0) })
	rows := faultyLines(img.Height, img.Width, func(column []float32, x int) {
		for y := range column {
			img.Row(column[y:y+1], 0, y, x)
		}
	})
	if columns == nil && rows == nil {
		return img
	}
	values := make([]float32, img.Width*img.Height)
	for y := range img.Height {
		row, from := values[y*img.Width:][:img.Width], y
		if slices.Contains(rows, y) {
			from--
		}
		img.Row(row, 0, from, 0)
		for _, x := range columns {
			row[x] = row[x-1]
		}
	}
	mended := data.FromFloats(img.Width, img.Height, 1, values)
	mended.PixelSize = img.PixelSize
	if low, high := bulk(mended); !hasStructure(mended, low, high) {
		return img
	}
	return mended
}

// faultyLines tests n parallel lines of some length, on cuts across them. A sensor's faulty line is one pixel wide,
// runs from the edge of the frame, and spills no light into its neighbours, as whatever came through a lens does.
func faultyLines(n, length int, readCut func(dst []float32, at int)) (lines []int) {
	const (
		cuts      = 32
		endCuts   = 3   // a line that shows in the first or last few cuts reaches the edge
		sharpness = 4   // a faulty pixel stands out by this many times the steps beside it
		share     = 0.4 // of a faulty line's pixels that do so
	)
	if min(n, length) < cuts {
		return nil
	}
	hits, reachesEdge, v := make([]int, n), make([]bool, n), make([]float32, n)
	for cut := range cuts {
		readCut(v, cut*(length-1)/(cuts-1))
		for i := 2; i < n-2; i++ {
			hot, dead := v[i]-max(v[i-1], v[i+1]), min(v[i-1], v[i+1])-v[i]
			steps := (math.Abs(float64(v[i-1]-v[i-2])) + math.Abs(float64(v[i+1]-v[i+2]))) / 2
			if steps > 0 && float64(max(hot, dead)) > sharpness*steps { // a drawing has no noise, and so no steps
				hits[i]++
				reachesEdge[i] = reachesEdge[i] || min(cut, cuts-1-cut) < endCuts
			}
		}
	}
	for i, count := range hits {
		if reachesEdge[i] && float64(count) >= share*cuts {
			lines = append(lines, i)
		}
	}
	if len(lines) > 2+n/100 { // so many are a pattern
		return nil
	}
	return lines
}
