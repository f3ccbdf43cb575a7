package raster

import (
	"math"
	"slices"
)

// Mended returns a deep grey picture with its sensor's faulty columns and rows taken from their neighbours, and whether
// there were any. Colour cameras blend a fault into its neighbours, so their pictures are left alone.
func (p Planes) Mended() (_ Planes, faulty bool) {
	if !p.Deep() || p.Channels != 1 {
		return p, false
	}
	size := p.Size()
	stored := make([]byte, p.Height*size)
	columns := faultyLines(p.Width, p.Height, func(row []float64, y int) { p.values(row, 0, y, 0) })
	rows := faultyLines(p.Height, p.Width, func(column []float64, x int) {
		Stride(stored, 1, p.Pix[x*size:], p.Width, size)
		decode(column, stored, p.Type)
		for y := 0; p.Invalid != nil && y < p.Height; y++ {
			blank(column[y:y+1], p.Invalid, y*p.Width+x)
		}
	})
	if columns == nil && rows == nil {
		return p, false
	}
	mended := p
	mended.Pix = slices.Clone(p.Pix)
	for _, y := range rows {
		copy(mended.row(0, y), p.row(0, y-1))
	}
	for y := range p.Height {
		row := mended.row(0, y)
		for _, x := range columns {
			copy(row[x*size:][:size], row[(x-1)*size:])
		}
	}
	return mended, true
}

// faultyLines tests n parallel lines of some length, on cuts across them. A sensor's faulty line is one pixel wide,
// runs from the edge of the frame, and spills no light into its neighbours, as whatever came through a lens does.
func faultyLines(n, length int, readCut func(dst []float64, at int)) (lines []int) {
	const (
		cuts      = 32
		endCuts   = 3   // a line that shows in the first or last few cuts reaches the edge
		sharpness = 4   // a faulty pixel stands out by this many times the steps beside it
		share     = 0.4 // of a faulty line's pixels that do so
	)
	if min(n, length) < cuts {
		return nil
	}
	hits, reachesEdge, v := make([]int, n), make([]bool, n), make([]float64, n)
	for cut := range cuts {
		readCut(v, cut*(length-1)/(cuts-1))
		for i := 2; i < n-2; i++ {
			overLeft, overRight := v[i]-v[i-1], v[i]-v[i+1]
			steps := (math.Abs(v[i-1]-v[i-2]) + math.Abs(v[i+1]-v[i+2])) / 2 // a drawing has no noise, and so none
			// This is twice the smaller difference if they have one sign, and otherwise at most 0. So one rare test
			// serves for three that the processor could not foresee.
			standsOut := math.Abs(overLeft+overRight) - math.Abs(overLeft-overRight)
			if standsOut > 2*sharpness*steps && steps > 0 {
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
