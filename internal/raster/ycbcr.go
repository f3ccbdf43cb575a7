package raster

import "github.com/striate/striate/internal/kernel"

// fromYCbCr repeats each chroma sample over its block, as [image.YCbCr.At] does.
func (r *Raster) fromYCbCr() Planes {
	m, p := r.ycc, NewPlanes(r.Width, r.Height, 3, Uint8)
	left, top := m.Rect.Min.X, m.Rect.Min.Y
	// Where each column's chroma lies within a row is the same for all rows.
	columns := make([]int32, r.Width)
	for x := range columns {
		columns[x] = int32(m.COffset(left+x, top) - m.COffset(left, top))
	}
	cb, cr, spread := make([]uint8, len(columns)), make([]uint8, len(columns)), -1
	for y := range r.Height {
		if at := m.COffset(left, top+y); at != spread {
			cbs, crs := m.Cb[at:], m.Cr[at:]
			for x, column := range columns {
				cb[x], cr[x] = cbs[column], crs[column]
			}
			spread = at
		}
		kernel.RGB(p.row(0, y), p.row(1, y), p.row(2, y), m.Y[m.YOffset(left, top+y):][:r.Width], cb, cr)
	}
	return p
}
