package raster

import "slices"

// Mask is 255 where a stored value is not zero, however the file would have it
// shown, and 0 elsewhere. If some of the picture is wholly transparent, it is a
// layer, and what is painted on it is 255.
func (r *Raster) Mask() Planes {
	mask := NewPlanes(r.Width, r.Height, 1, Uint8)
	switch opacity := r.opacity(); {
	case slices.Contains(opacity, 0):
		mask.markAbove(opacity, 0)
	case r.Lossy || r.Model == yCbCr || r.Model == CMYK:
		// Lossy coding leaves ripples in the black, so a pixel must be half way to white.
		shown := *r
		shown.Orientation = 0
		p, _ := shown.Flatten(0) // Only picking a channel can fail.
		for c := range p.Channels {
			mask.markAbove(p.plane(c), 127)
		}
	default:
		r.markNonZero(mask)
	}
	return mask.upright(r.Orientation)
}

func (p Planes) markAbove(levels []uint8, threshold uint8) {
	for i, v := range levels {
		if v > threshold {
			p.Pix[i] = 255
		}
	}
}

func (r *Raster) markNonZero(mask Planes) {
	values := r.values()
	for _, sample := range r.intensities() {
		for y := range r.Height {
			row := mask.row(0, y)
			for x, v := range values(sample, y) {
				if (v > 0 || v < 0) && (r.NoData == nil || v != *r.NoData) { // NaN is outside
					row[x] = 255
				}
			}
		}
	}
}
