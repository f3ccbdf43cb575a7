package raster

import "slices"

// upright undoes an EXIF orientation, in place.
func (p Planes) upright(orientation int) Planes {
	if orientation < 2 || orientation > 8 {
		return p
	}
	switch p.Size() {
	case 1:
		turn(p.Pix, p.Width, p.Height, orientation)
	case 2:
		turn(view[uint16](p.Pix), p.Width, p.Height, orientation)
	case 4:
		turn(view[uint32](p.Pix), p.Width, p.Height, orientation)
	default:
		turn(view[uint64](p.Pix), p.Width, p.Height, orientation)
	}
	turn(p.Invalid, p.Width, p.Height, orientation)
	turn(p.Margin, p.Width, p.Height, orientation)
	turn(p.Opacity, p.Width, p.Height, orientation)
	if Transposes(orientation) {
		p.Width, p.Height = p.Height, p.Width
	}
	return p
}

// Transposes reports whether an EXIF orientation exchanges rows and columns.
func Transposes(orientation int) bool { return orientation > 4 && orientation <= 8 }

// turn undoes an orientation in any number of planes.
func turn[T any](planes []T, width, height, orientation int) {
	if Transposes(orientation) && planes != nil {
		transpose(planes, width, height)
		width, height = height, width
	}
	// What remains, of 1 to 4 or of 5 to 8: nothing, a mirror, a half turn, or both.
	rest := (orientation - 1) % 4
	for plane := range slices.Chunk(planes, width*height) {
		if rest >= 2 {
			slices.Reverse(plane)
		}
		if rest%2 == 1 {
			for row := range slices.Chunk(plane, width) {
				slices.Reverse(row)
			}
		}
	}
}

func transpose[T any](planes []T, w, h int) {
	const band = 64 // rows at a time, so that they stay in the cache
	Reclaim(w * h)
	old := make([]T, w*h)
	for plane := range slices.Chunk(planes, w*h) {
		copy(old, plane)
		for top := 0; top < h; top += band {
			for x := range w {
				column := plane[x*h+top : x*h+min(top+band, h)]
				for y := range column {
					column[y] = old[(top+y)*w+x]
				}
			}
		}
	}
}
