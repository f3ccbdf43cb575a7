package orientation

import (
	"image"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/parallel"
)

// A Part is what a map holds in one region.
type Part struct {
	Pixels region.Pixels // those that are valid

	m     *Map
	cells []cellShare
	sums  sums
}

// A cellShare is how much a cell counts for: the share of its valid pixels that are in a region.
type cellShare struct {
	corner image.Point
	share  float64
	weight float64 // of its lengths: the share, or 0 if they are noise
}

// sums are what a region adds up to.
type sums struct {
	lengths [CellBins]float64
	squares float64 // of each cell's length in each bin
	slopeSums
	pixels     float64 // that are valid
	structured bool    // by more than noise
}

type slopeSums struct {
	xx, yy, xy float64 // of the slopes' products
	sloped     float64 // pixels that have a slope
}

// Summarise measures a region of the map. For many, [Map.Parts] is quicker.
func (m *Map) Summarise(region Region) (Summary, error) {
	parts, err := m.Parts(region)
	if err != nil {
		return Summary{}, err
	}
	return parts[0].Summary(), nil
}

// Summary measures the part.
func (p *Part) Summary() Summary { return p.m.summary(p.sums) }

// Parts finds what each region holds, in one pass over the image. They may overlap.
func (m *Map) Parts(regions ...Region) ([]Part, error) {
	parts := make([]Part, len(regions))
	var covered image.Rectangle
	for i, r := range regions {
		if err := r.Check(m.Width, m.Height); err != nil {
			return nil, err
		}
		parts[i] = Part{Pixels: r.pixels(m.Image), m: m}
		covered = covered.Union(parts[i].Pixels.Bounds())
	}
	if covered.Empty() {
		return parts, nil
	}
	covered = m.Cells.covering(covered).Intersect(m.Image.Bounds())
	valid := m.sumSlopes(parts, covered)
	allValid := valid.Count() == covered.Dx()*covered.Dy()
	validIn := map[image.Point]int{} // the cells that have an invalid pixel
	if !allValid {
		m.Cells.count(valid, func(corner image.Point, pixels int) {
			if pixels < m.pixelsIn(corner) {
				validIn[corner] = pixels
			}
		})
	}
	parallel.For(len(parts), func(i int) {
		p := &parts[i]
		if !allValid {
			p.Pixels = p.Pixels.Intersect(valid)
		}
		m.Cells.count(p.Pixels, func(corner image.Point, pixels int) {
			whole, gapped := validIn[corner]
			if !gapped {
				whole = m.pixelsIn(corner)
			}
			share := float64(pixels) / float64(whole)
			p.add(cellShare{corner, share, share})
			p.sums.pixels += float64(pixels)
		})
		p.sift()
	})
	return parts, nil
}

func (p *Part) add(c cellShare) {
	p.cells = append(p.cells, c)
	cell := p.m.Cells.At(c.corner.X, c.corner.Y)
	p.sums.squares += c.weight * float64(vek32.Dot(cell, cell))
	for bin, length := range (*[CellBins]float32)(cell) {
		p.sums.lengths[bin] += c.weight * float64(length)
	}
}

// pixelsIn counts the image's pixels in a cell.
func (m *Map) pixelsIn(corner image.Point) int {
	cell := image.Rectangle{corner, corner.Add(image.Pt(CellSide, CellSide))}.Intersect(m.Image.Bounds())
	return cell.Dx() * cell.Dy()
}

// count reports how many of some pixels each cell holds, if it holds any, a row of cells at a time.
func (c Cells) count(pixels region.Pixels, report func(corner image.Point, pixels int)) {
	bounds := c.covering(pixels.Bounds())
	counts, touched := make([]int, bounds.Dx()/CellSide), []int(nil)
	for len(pixels) > 0 {
		row := (pixels[0].Y - bounds.Min.Y) / CellSide
		for ; len(pixels) > 0 && (pixels[0].Y-bounds.Min.Y)/CellSide == row; pixels = pixels[1:] {
			from, to := pixels[0].From-bounds.Min.X, pixels[0].To-bounds.Min.X
			for column := from / CellSide; column*CellSide < to; column++ {
				if counts[column] == 0 {
					touched = append(touched, column)
				}
				counts[column] += min(to, (column+1)*CellSide) - max(from, column*CellSide)
			}
		}
		for _, column := range touched {
			report(bounds.Min.Add(image.Pt(column, row).Mul(CellSide)), counts[column])
			counts[column] = 0
		}
		touched = touched[:0]
	}
}

// sumSlopes adds up the slopes of each part, in bands on all cores, and returns the valid pixels of the area.
func (m *Map) sumSlopes(parts []Part, area image.Rectangle) region.Pixels {
	type piece struct {
		part, from, to int
		slopeSums
	}
	rows := make([][]piece, area.Dy())
	for i := range parts {
		for _, s := range parts[i].Pixels {
			y := s.Y - area.Min.Y
			rows[y] = append(rows[y], piece{part: i, from: s.From - area.Min.X, to: s.To - area.Min.X})
		}
	}
	const band = 256 // rows
	valid := make([]region.Pixels, (len(rows)+band-1)/band)
	parallel.For(len(valid), func(b int) {
		slopes, sloped := newGradients(m.Image, area.Min.X, area.Max.X), make([]float32, area.Dx())
		for row := b * band; row < min((b+1)*band, len(rows)); row++ {
			values, dx, dy := slopes.at(area.Min.Y + row)
			addValid(&valid[b], values, area.Min.X, area.Min.Y+row)
			keepKnown(dx, dy, vek32.Ones_Into(sloped, len(sloped)))
			for i := range rows[row] {
				p := &rows[row][i]
				x, y := dx[p.from:p.to], dy[p.from:p.to]
				p.xx, p.yy, p.xy = products(x, y)
				p.sloped = float64(vek32.Sum(sloped[p.from:p.to]))
			}
		}
	})
	for _, row := range rows {
		for _, p := range row {
			s := &parts[p.part].sums
			s.xx, s.yy, s.xy, s.sloped = s.xx+p.xx, s.yy+p.yy, s.xy+p.xy, s.sloped+p.sloped
		}
	}
	return slices.Concat(valid...)
}

// products sums those of two slopes, in float64 if they lie near the ends of float32's range.
func products(x, y []float32) (xx, yy, xy float64) {
	xx, yy = float64(vek32.Dot(x, x)), float64(vek32.Dot(y, y))
	if 1e-30 < xx+yy && xx+yy < 1e30 {
		return xx, yy, float64(vek32.Dot(x, y))
	}
	xx, yy = 0, 0
	for i := range x {
		a, b := float64(x[i]), float64(y[i])
		xx, yy, xy = xx+a*a, yy+b*b, xy+a*b
	}
	return xx, yy, xy
}

// addValid adds the pixels that are not NaN, of a row that starts at x, y.
func addValid(valid *region.Pixels, values []float32, x, y int) {
	if !hasNaN(values) {
		valid.Add(region.Span{Y: y, From: x, To: x + len(values)})
		return
	}
	for i, v := range values {
		if v == v {
			valid.Add(region.Span{Y: y, From: x + i, To: x + i + 1})
		}
	}
}

// keepKnown zeroes all three where a slope is NaN.
func keepKnown(dx, dy, sloped []float32) {
	if !hasNaN(dx) && !hasNaN(dy) {
		return
	}
	for i := range dx {
		if dx[i] != dx[i] || dy[i] != dy[i] {
			dx[i], dy[i], sloped[i] = 0, 0, 0
		}
	}
}
