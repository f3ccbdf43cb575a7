package avs

import (
	"image"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/retina"
)

// A reduction is a frame made smaller by [retina.Reduction]. The model sees only a hundred pixels or so around each
// cell, and so misses very coarse structure under a finer one, or in enlarged noise. In the reduction it does not.
type reduction struct {
	frame    image.Rectangle
	size     image.Point
	channels int
	values   []float32
}

func newReduction(frame image.Rectangle, channels int) *reduction {
	size := frame.Size().Div(retina.Reduction)
	return &reduction{frame, size, channels, make([]float32, channels*size.X*size.Y)}
}

// writer keeps a tile's part of its reduced rows. It is nil if r is.
func (r *reduction) writer(t tile) func(channel, y int, row []float32) {
	if r == nil {
		return nil
	}
	from, to := t.kept.Min.Sub(t.seen.Min).Div(retina.Reduction), t.kept.Max.Sub(t.seen.Min).Div(retina.Reduction)
	corner := t.seen.Min.Sub(r.frame.Min).Div(retina.Reduction)
	return func(channel, y int, row []float32) {
		if from.Y <= y && y < to.Y {
			copy(r.values[(channel*r.size.Y+corner.Y+y)*r.size.X+corner.X+from.X:], row[from.X:to.X])
		}
	}
}

// image is nil if nothing has survived.
func (r *reduction) image() *data.Image {
	if !slices.ContainsFunc(r.values, func(v float32) bool { return v == v }) {
		return nil
	}
	return data.FromFloats(r.size.X, r.size.Y, r.channels, r.values)
}

// nearbyBins is 1 for each pair of bins that are within 22.5°, at which two lengths may be of the same structure.
var nearbyBins = func() (matrix []float32) {
	const bins, reach = orientation.CellBins, orientation.CellBins / 8
	matrix = make([]float32, bins*bins)
	for bin := range bins {
		for other := bin - reach; other <= bin+reach; other++ {
			matrix[bin*bins+(other+bins)%bins] = 1
		}
	}
	return matrix
}()

// These are ours. With 0 and 1, the reduction's guesses raise the error of the order parameter on mats by a seventh.
const (
	coarseDoubt    = 0.25 // is taken off the reduction's lengths, as doubt has been, so that only sure ones count
	finePreference = 1.5  // times its own length that the full size accounts for, as the two place a fibre differently
)

// addCoarse adds the lengths that a frame's reduction has and the frame itself lacks. With c and f the lengths that
// they see in a coarse cell, and C and F the sums of those over nearby bins, that is c max(0, 1 - finePreference F/C).
func addCoarse(fine, coarse orientation.Cells) {
	const side, by, bins = orientation.CellSide, retina.Reduction, orientation.CellBins
	for y := coarse.Bounds.Min.Y; y < coarse.Bounds.Max.Y; y += side {
		for x := coarse.Bounds.Min.X; x < coarse.Bounds.Max.X; x += side {
			area := image.Rect(by*x, by*y, by*(x+side), by*(y+side)).Add(fine.Bounds.Min).Intersect(fine.Bounds)
			var lengths, nearby [2 * bins]float32 // c and f; C and F
			for bin, length := range coarse.At(x, y) {
				lengths[bin] = by * max(0, length-coarseDoubt)
			}
			eachCell(fine, area, func(cell []float32) { kernel.Add(lengths[bins:], lengths[bins:], cell) })
			rows := func(x []float32) kernel.Matrix { return kernel.Matrix{Data: x, Row: bins, Col: 1} }
			kernel.MulAdd(rows(nearby[:]), rows(lengths[:]), rows(nearbyBins), 2, bins, bins)
			for bin := range bins {
				lengths[bin] *= max(0, 1-finePreference*nearby[bins+bin]/(nearby[bin]+1e-6)) / (by * by)
			}
			eachCell(fine, area, func(cell []float32) { kernel.Add(cell, cell, lengths[:]) })
		}
	}
}

func eachCell(cells orientation.Cells, area image.Rectangle, visit func(lengths []float32)) {
	for y := area.Min.Y; y < area.Max.Y; y += orientation.CellSide {
		for x := area.Min.X; x < area.Max.X; x += orientation.CellSide {
			visit(cells.At(x, y))
		}
	}
}
