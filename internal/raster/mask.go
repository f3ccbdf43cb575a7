package raster

// Mask is 255 where the picture is not zero, and 0 elsewhere. If it has
// transparency, that decides instead. Lossy coding leaves ripples in the black,
// so there a pixel must be half way to white.
func (r *Raster) Mask() Planes {
	mask, opacity := r.newPlanes(1), r.opacity()
	mark := func(y int, inside func(x int) bool) {
		for x, row := 0, mask.row(0, y); x < len(row); x++ {
			if inside(x) {
				row[x] = 255
			}
		}
	}
	switch {
	case opacity != nil && !mask.opaque(opacity):
		for y := range r.Height {
			alpha := opacity(y)
			mark(y, func(x int) bool { return alpha[x] > 0 })
		}
	case !r.Lossy && (r.Model == Grey || r.Model == RGB): // whose small values a stretch would lose
		values := make([]float64, r.Width)
		for i := range r.Height * r.Samples {
			if sample := i % r.Samples; sample == 0 || sample != r.Alpha {
				r.Values(values, sample, i/r.Samples)
				mark(i/r.Samples, func(x int) bool { return values[x] > 0 || values[x] < 0 })
			}
		}
	default:
		p, _ := r.Flatten(0)
		mask = Planes{p.Width, p.Height, 1, make([]uint8, p.Width*p.Height)}
		for i := range p.Height * p.Channels {
			row := p.row(i%p.Channels, i/p.Channels)
			mark(i/p.Channels, func(x int) bool { return row[x] > 127 || row[x] > 0 && !r.Lossy && r.Model != yCbCr })
		}
		return mask
	}
	return mask.upright(r.Orientation)
}
