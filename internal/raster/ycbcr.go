package raster

// fromYCbCr gives the colours of color.YCbCrToRGB, a row at a time.
func (r *Raster) fromYCbCr() Planes {
	m, p := r.ycc, NewPlanes(r.Width, r.Height, 3, Uint8)
	left, top := m.Rect.Min.X, m.Rect.Min.Y
	// Where each column's chroma lies within a row is the same for all rows.
	columns := make([]int32, r.Width)
	for x := range columns {
		columns[x] = int32(m.COffset(left+x, top) - m.COffset(left, top))
	}
	n := len(columns)
	for y := range r.Height {
		at := m.COffset(left, top+y)
		luma, cbs, crs := m.Y[m.YOffset(left, top+y):][:n], m.Cb[at:], m.Cr[at:]
		red, green, blue := p.row(0, y)[:n], p.row(1, y)[:n], p.row(2, y)[:n]
		for x, column := range columns {
			l, cb, cr := int32(luma[x])*0x10101, int32(cbs[column])-128, int32(crs[column])-128
			// JFIF's coefficients, times 65536.
			red[x], green[x], blue[x] = clamp(l+91881*cr), clamp(l-22554*cb-46802*cr), clamp(l+116130*cb)
		}
	}
	return p
}

// clamp takes a level with 16 fractional bits into a byte.
func clamp(v int32) uint8 {
	if uint32(v) >= 1<<24 {
		return uint8(^(v >> 31))
	}
	return uint8(v >> 16)
}
