package avs

import (
	"image"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
)

const (
	sheetSide       = viewSide / 2 // in cells
	brightnessFacts = 4            // see describeBrightness
	// silhouetteTargets are how much of each cell the main object covers, and then 1 if that is known.
	silhouetteTargets = sheetSide*sheetSide + 1
)

// centred returns where a view starts in a square of the given side, row by row.
func centred(view *data.Image, side int) int { return (side-view.Height)/2*side + (side-view.Width)/2 }

// encodeView appends the first view's codes and shares, in three channels, and then the second's brightness.
func (m *Detector) encodeView(p pyramid, f *graph.Features) {
	view, sheet := brightMiddle(p.views[0].Image, p.views[1].Image)
	square := image.Rect(0, 0, viewSide, viewSide)
	frame := square.Sub(square.Max.Sub(view.Bounds().Max).Div(2))
	codes, shares := m.cones.banks()*pyramidArea(square.Max), pyramidArea(square.Max)/4 // of a channel
	switch {
	case len(view.Pix) == 0:
		f.GrowBytes(colours * codes)
		f.GrowFloats(colours * shares)
	case view.Channels == colours:
		m.cones.encode(view, frame, frame, f, nil)
	default: // grey is three equal channels
		m.cones.encode(view, frame, frame, f, nil)
		grey := f.Bytes[len(f.Bytes)-codes:]
		f.Bytes = append(append(f.Bytes, grey...), grey...)
		f.GrowFloats((colours - 1) * shares)
		vek32.Repeat_Into(f.Floats[len(f.Floats)-colours*shares:], 1.0/colours, colours*shares)
	}
	describeBrightness(f.GrowFloats(sheetSide*sheetSide*brightnessFacts), sheet)
}

// bump is n² (1 - u²) for place i of n, where u runs from -1 to 1.
func bump(i, n int) int { return (2*i + 1) * (2*(n-i) - 1) }

// brightMiddle inverts each channel of the views in which the sheet's middle is darker than its median, and returns
// them. So a picture and its negative are seen alike, and the channels agree on which side of an edge is bright.
func brightMiddle(view, sheet *data.Image) (*data.Image, *data.Image) {
	view, sheet = new(*view), new(*sheet)
	view.Pix, sheet.Pix = slices.Clone(view.Pix), slices.Clone(sheet.Pix)
	for c := 0; len(sheet.Pix) > 0 && c < sheet.Channels; c++ {
		median, excess := twiceMedian(sheet.Plane(c)), int64(0)
		for i, v := range sheet.Plane(c) {
			excess += int64(bump(i%sheet.Width, sheet.Width) * bump(i/sheet.Width, sheet.Height) * (2*int(v) - median))
		}
		if excess < 0 {
			invert(view.Plane(c))
			invert(sheet.Plane(c))
		}
	}
	return view, sheet
}

func invert(pix []uint8) {
	for i, v := range pix {
		pix[i] = ^v
	}
}

// fromMedian gives, in half levels, the furthest that any channel of each pixel is from that channel's median, the sum
// of the channels above their medians, and the greatest distance, which is at least 1.
func fromMedian(view *data.Image) (distance, above []int, furthest int) {
	n := view.Width * view.Height
	distance, above, furthest = make([]int, n), make([]int, n), 1
	for c := 0; n > 0 && c < view.Channels; c++ {
		median := twiceMedian(view.Plane(c))
		for i, v := range view.Plane(c) {
			d := 2*int(v) - median
			distance[i], above[i] = max(distance[i], d, -d), above[i]+d
			furthest = max(furthest, distance[i])
		}
	}
	return distance, above, furthest
}

// describeBrightness stands in for the paper's brightness input. For each cell that the view covers it writes: 1; how
// central the cell is; the furthest that any channel is from its median; and the channels' mean above their medians.
func describeBrightness(out []float32, view *data.Image) {
	width, height := view.Width, view.Height
	distance, above, furthest := fromMedian(view)
	for i := range width * height {
		x, y := i%width, i/width
		cell := out[(centred(view, sheetSide)+y*sheetSide+x)*brightnessFacts:]
		cell[0] = 1
		cell[1] = float32(bump(x, width)*bump(y, height)) / float32(width*width*height*height)
		cell[2] = float32(distance[i]) / float32(furthest)
		cell[3] = float32(above[i]) / float32(furthest*view.Channels)
	}
}

// encodeLines centres a view in a plane, in grey and less its mean. It fades to 0 at its sides, which are no lines.
func encodeLines(plane []float32, view *data.Image) {
	width, height := view.Width, view.Height
	if len(view.Pix) == 0 {
		return
	}
	row := func(y int) []float32 { return plane[centred(view, layers.LineSide)+y*layers.LineSide:][:width] }
	totals, across := make([]float32, width), make([]float32, width)
	for y := range height {
		for c := range view.Channels {
			kernel.AddBytes(row(y), view.Plane(c)[y*width:], float32(colours/view.Channels))
		}
		kernel.Add(totals, totals, row(y))
	}
	var sum float64
	for x, total := range totals {
		sum += float64(total)
		across[x] = float32(bump(x, width)) / float32(width*width)
	}
	means, faded := vek32.Repeat(float32(sum/float64(width*height)), width), make([]float32, width)
	for y := range height {
		kernel.Subtract(faded, row(y), means)
		kernel.Multiply(faded, faded, across)
		clear(row(y))
		kernel.AddScaled(row(y), float32(bump(y, height))/float32(height*height), faded)
	}
}

// encodeSilhouette reduces one as its picture is reduced, and makes the fullest cell 1, however thin the object is.
func encodeSilhouette(out []float32, outline data.Outliner) {
	if outline == nil {
		return
	}
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	_, views := scanner.Pyramid(outline.Silhouette())
	sheet, fullest := views[1].Image, uint8(0)
	for i, v := range sheet.Pix {
		out[centred(sheet, sheetSide)+i/sheet.Width*sheetSide+i%sheet.Width] = float32(v)
		fullest = max(fullest, v)
	}
	if fullest > 0 {
		vek32.MulNumber_Inplace(out, 1/float32(fullest))
		out[len(out)-1] = 1
	}
}
