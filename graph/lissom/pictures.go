package lissom

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"github.com/striate/striate/data/plot"
)

// cells draws a square of units, each as zoom x zoom pixels. colour is given the
// unit, and the pixel's place in it from -0.5 to 0.5, rightwards and upwards.
func cells(side, zoom int, colour func(unit int, x, y float64) color.RGBA) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, side*zoom, side*zoom))
	within := func(pixel int) float64 { return (float64(pixel%zoom)+0.5)/float64(zoom) - 0.5 }
	for y := range side * zoom {
		for x := range side * zoom {
			img.SetRGBA(x, y, colour(y/zoom*side+x/zoom, within(x), -within(y)))
		}
	}
	return img
}

func grey(value float32) color.RGBA { return plot.Hue(0, 0, max(0, min(value, 1))) }

// zoom is the pixels a unit that leave room for marks.
func (m *Map) zoom() int { return max(1, 600/m.Side) }

// Colours shows preference as hue, as [plot.Hue] gives it. Brightness is
// selectivity, and is full from the given selectivity up.
func (m *Map) Colours(full float64) image.Image {
	return cells(m.Side, 1, func(unit int, _, _ float64) color.RGBA {
		return plot.Hue(m.Preference[unit], 1, 0.25+0.75*min(1, m.Selectivity[unit]/float32(max(full, 1e-9))))
	})
}

// Stripes shows ocular dominance, from black for the left eye to white for the right.
func (m *Map) Stripes() image.Image {
	return cells(m.Side, 1, func(unit int, _, _ float64) color.RGBA { return grey((1 + m.Dominance[unit]) / 2) })
}

// strokes is the source's picture: black at 0 degrees, white at 90, and a yellow line along each preference.
func (m *Map) strokes() image.Image {
	return cells(m.Side, m.zoom(), func(unit int, x, y float64) color.RGBA {
		angle := float64(m.Preference[unit])
		if sin, cos := math.Sincos(angle * math.Pi / 180); math.Abs(y*cos-x*sin) < 0.08 && math.Hypot(x, y) < 0.45 {
			return color.RGBA{255, 200, 0, 255}
		}
		return grey(float32(1 - math.Abs(angle-90)/90))
	})
}

// marked shows preference, with a white or a black dot on each pinwheel, by its sign.
func (m *Map) marked() image.Image {
	zoom := m.zoom()
	img := cells(m.Side, zoom, func(unit int, _, _ float64) color.RGBA {
		return plot.Hue(m.Preference[unit], 0.85, 0.95)
	})
	radius := max(2, min(zoom*2/3, 7))
	for _, p := range m.Pinwheels() {
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				if dx*dx+dy*dy < radius*radius {
					img.SetRGBA((p.X+1)*zoom+dx, (p.Y+1)*zoom+dy, grey(float32(p.Sign)))
				}
			}
		}
	}
	return img
}

// linksOver dots the units that inhibit one unit, each with an area in proportion
// to its weight, over a picture of the map. The unit itself is a red square in white.
func (m *Model) linksOver(picture image.Image, unit int, dot color.RGBA) image.Image {
	p, side := m.Sheet.Inhibitory, m.Side()
	field, radii := p.Field(unit), make([]float64, side*side)
	strongest := slices.Max(field)
	p.Visit(unit, func(i, dx, dy int) { radii[unit+dy*side+dx] = 0.55 * math.Sqrt(float64(field[i]/strongest)) })
	shown := min(side, p.Width()+6) // the field and a little more
	return cells(shown, max(3, 600/shown), func(i int, x, y float64) color.RGBA {
		column, row := i%shown-shown/2+unit%side, i/shown-shown/2+unit/side
		switch at := row*side + column; {
		case min(row, column) < 0 || max(row, column) >= side:
			return grey(1)
		case at == unit && max(x, -x, y, -y) > 0.35:
			return grey(1)
		case at == unit:
			return color.RGBA{230, 0, 0, 255}
		case math.Hypot(x, y) < radii[at]:
			return dot
		}
		return color.RGBAModel.Convert(picture.At(column, row)).(color.RGBA)
	})
}

// fields shows each plane of a unit's afferent weights, white at the strongest of them all.
func (m *Model) fields(unit int) (planes []image.Image) {
	field, width := m.Sheet.Afferent.Field(unit), m.Sheet.Afferent.Width()
	strongest := max(slices.Max(field), 1e-30)
	for plane := range slices.Chunk(field, width*width) {
		shade := func(i int, _, _ float64) color.RGBA { return grey(plane[i] / strongest) }
		planes = append(planes, cells(width, 1, shade))
	}
	return planes
}

// mosaic shows one plane of the fields of evenly spaced units, each at its place in the sheet.
func (m *Model) mosaic(plane int) image.Image {
	side, n, pitch := m.Side(), min(m.Side(), 12), m.Sheet.Afferent.Width()+1
	img := cells(n*pitch-1, 1, func(int, float64, float64) color.RGBA { return grey(1) })
	for i := range n * n {
		field := m.fields((2*(i/n)+1)*side/(2*n)*side + (2*(i%n)+1)*side/(2*n))[plane]
		draw.Draw(img, field.Bounds().Add(image.Pt(i%n, i/n).Mul(pitch)), field, image.Point{}, draw.Src)
	}
	return img
}
