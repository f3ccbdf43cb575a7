package orientation

import "image"

const (
	// CellSide is the side, in pixels, of the cells in which a map gives the length of structure at each angle.
	CellSide = 8
	// CellBins is the number of those angles. Bin i is centred on (i + 1/2) 180°/CellBins, on the grid of pixels.
	// A length is shared between the two nearest bins.
	CellBins = 32
)

// Cells give the length of structure at each angle, in each square of a grid that covers an image.
// A fibre counts for its length, whatever its width and contrast, and an edge for half of its length.
type Cells struct {
	Bounds  image.Rectangle // in the image's pixels, whose edges it may pass
	Lengths []float32       // [rows, columns, CellBins], in pixels
}

// NewCells returns empty cells. The sides of bounds are multiples of [CellSide].
func NewCells(bounds image.Rectangle) Cells {
	return Cells{bounds, make([]float32, bounds.Dx()/CellSide*bounds.Dy()/CellSide*CellBins)}
}

// At returns the lengths of the cell that holds a pixel, not a copy.
func (c Cells) At(x, y int) []float32 {
	column, row := (x-c.Bounds.Min.X)/CellSide, (y-c.Bounds.Min.Y)/CellSide
	return c.Lengths[(row*c.Bounds.Dx()/CellSide+column)*CellBins:][:CellBins]
}

// covering returns the whole cells that cover a rectangle.
func (c Cells) covering(r image.Rectangle) image.Rectangle {
	r = r.Sub(c.Bounds.Min)
	r.Min = r.Min.Div(CellSide).Mul(CellSide)
	r.Max = r.Max.Add(image.Pt(CellSide-1, CellSide-1)).Div(CellSide).Mul(CellSide)
	return r.Add(c.Bounds.Min)
}
