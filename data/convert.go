package data

import "image"

// FromImage converts any picture to an [Image].
func FromImage(src image.Image) *Image {
	if m, ok := src.(*Image); ok {
		return m
	}
	b := src.Bounds()
	m := NewImage(b.Dx(), b.Dy(), 3)
	for y := range m.Height {
		for x := range m.Width {
			r, g, bl, _ := src.At(b.Min.X+x, b.Min.Y+y).RGBA()
			i := y*m.Width + x
			m.Plane(0)[i], m.Plane(1)[i], m.Plane(2)[i] = uint8(r>>8), uint8(g>>8), uint8(bl>>8)
		}
	}
	return m
}
