package retinotopy

import (
	"image"
	"math"
)

// The grid of fixations that a search tries: Side by Side, 0.18 apart where the image spans -1 to 1.
const (
	Side    = 11
	spacing = 0.18
	cells   = Side * Side
	centre  = cells / 2
)

// A Fixation is a place to look at, in pixels from the image's top left corner.
type Fixation struct{ X, Y float64 }

// Pixel is the one that is looked at.
func (f Fixation) Pixel() image.Point { return image.Pt(int(math.Floor(f.X)), int(math.Floor(f.Y))) }

// A frame is an image's size.
type frame struct{ width, height float64 }

// fixation is the middle of a cell. They are numbered row by row.
func (s frame) fixation(cell int) Fixation {
	right, down := float64(cell%Side-Side/2), float64(cell/Side-Side/2)
	return Fixation{X: (1 + spacing*right) * s.width / 2, Y: (1 + spacing*down) * s.height / 2}
}

// cell is the one whose middle is nearest.
func (s frame) cell(f Fixation) int {
	nearest := func(share float64) int { return max(0, min(int(math.Round((2*share-1)/spacing))+Side/2, Side-1)) }
	return nearest(f.Y/s.height)*Side + nearest(f.X/s.width)
}

// radius is that of the largest disc about f that stays in the image.
func (s frame) radius(f Fixation) float64 { return max(0.5, min(f.X, f.Y, s.width-f.X, s.height-f.Y)) }

// A window is a disc as [layers.Retina] takes it.
type window [4]float32

var wholeImage = window{0, 0, 1, 1}

func (s frame) window(f Fixation) window { return s.disc(f, s.radius(f)) }

func (s frame) disc(f Fixation, radius float64) window {
	return window{
		float32(2*f.X/s.width - 1), float32(2*f.Y/s.height - 1),
		float32(2 * radius / s.width), float32(2 * radius / s.height),
	}
}

func (w window) appendTo(floats []float32) []float32 { return append(floats, w[:]...) }
