package raster

import "errors"

// Labels returns the stored numbers, however the file would have them shown. Colours stay colours.
func (r *Raster) Labels() (Planes, error) {
	switch {
	case r.Lossy || r.Model == yCbCr || r.Model == CMYK:
		return Planes{}, errors.New("lossy compression has changed its labels: save them as PNG or TIFF")
	case r.Model != RGB && len(r.intensities()) > 1:
		return Planes{}, errors.New("a label image must have one channel, or be RGB")
	case r.Model == RGB && !r.colourless():
		return r.pick(0, 1, 2).upright(r.Orientation), nil
	}
	return r.pick(0).upright(r.Orientation), nil
}
