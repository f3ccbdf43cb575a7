package raster

import "slices"

// opacity returns a function that gives the opacity along a row, or nil if the
// picture cannot have any transparency. Each row overwrites the one before.
func (r *Raster) opacity() func(y int) []uint8 {
	var fill func(dst []uint8, y int)
	switch {
	case r.Alpha > 0 && r.Kind == Unsigned, r.Model == yCbCr && r.Pix != nil:
		fill = func(dst []uint8, y int) { r.topBytes(dst, r.Alpha, y) }
	case r.Alpha > 0 && r.Kind == Float:
		values := make([]float64, r.Width)
		fill = func(dst []uint8, y int) {
			r.Values(values, r.Alpha, y)
			quantise(dst, values, 0, 1)
		}
	case r.Model == Indexed:
		var table [256]uint8
		for i, c := range r.colours() {
			table[i] = c.A
		}
		if slices.Min(table[:]) == 255 {
			return nil
		}
		fill = func(dst []uint8, y int) { r.lookUp(dst, &table, y) }
	default:
		return nil
	}
	row := make([]uint8, r.Width)
	return func(y int) []uint8 {
		fill(row, y)
		return row
	}
}

// composite lays the picture on a ground that it shows against.
func (p Planes) composite(opacity func(y int) []uint8, premultiplied bool) {
	if opacity == nil || p.opaque(opacity) {
		return
	}
	ground := p.ground(opacity, premultiplied)
	for y := range p.Height {
		alpha := opacity(y)
		for c := range p.Channels {
			row := p.row(c, y)
			for x, a := range alpha {
				row[x] = uint8(min((weigh(row[x], a, premultiplied)+ground*int(^a)+127)/255, 255))
			}
		}
	}
}

func (p Planes) opaque(opacity func(y int) []uint8) bool {
	for y := range p.Height {
		if slices.Min(opacity(y)) < 255 {
			return false
		}
	}
	return true
}

// weigh is a level times its opacity.
func weigh(level, alpha uint8, premultiplied bool) int {
	if premultiplied {
		alpha = 255
	}
	return int(level) * int(alpha)
}

// ground is black for a light object and white for a dark one, or mid grey for
// one that has more of both extremes than of the tones between.
func (p Planes) ground(opacity func(y int) []uint8, premultiplied bool) int {
	var dark, middle, light, sum int64
	for y := range p.Height {
		alpha := opacity(y)
		for x, a := range alpha {
			level := 0
			for c := range p.Channels {
				level += weigh(p.Pix[(c*p.Height+y)*p.Width+x], a, premultiplied)
			}
			switch full := int(a) * p.Channels; {
			case level < 64*full:
				dark += int64(a)
			case level < 192*full:
				middle += int64(a)
			default:
				light += int64(a)
			}
			sum += int64(level)
		}
	}
	switch {
	case min(dark, light) > middle:
		return 128
	case sum > 128*(dark+middle+light)*int64(p.Channels):
		return 0
	}
	return 255
}
