package raster

import "slices"

// opacity returns the opacity of each pixel, or nil if all are opaque.
func (r *Raster) opacity() []uint8 {
	var fill func(dst []uint8, y int)
	switch {
	case r.Alpha > 0 && r.Kind != Signed, r.Model == yCbCr && r.Pix != nil:
		levels := r.levels()
		fill = func(dst []uint8, y int) { levels(dst, r.Alpha, y) }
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
	var all []uint8
	row := make([]uint8, r.Width)
	for y := range r.Height {
		fill(row, y)
		if all == nil && slices.Min(row) < 255 {
			all = slices.Repeat([]uint8{255}, r.Width*r.Height)
		}
		if all != nil {
			copy(all[y*r.Width:], row)
		}
	}
	return all
}

// withOpacity settles what transparency means. A picture keeps its values, and what is
// transparent is its margin. A drawing is only its outline, so it is laid on a ground.
func (p Planes) withOpacity(opacity []uint8, premultiplied bool) Planes {
	if opacity == nil {
		return p
	}
	p.Opacity, p.premultiplied = opacity, premultiplied
	if slices.Contains(opacity, 0) {
		if p.Margin = p.margin(); p.Margin == nil && p.Deep() {
			return p.Quantise(p.Span())
		}
	}
	if !p.Deep() {
		p.composite()
		p.Opacity = nil
	}
	return p
}

// margin marks all but the most opaque pixels, provided that more of those differ from
// their neighbour than lie on the outline. Otherwise this is a drawing, and it returns nil.
func (p Planes) margin() []bool {
	margin, solid := make([]bool, len(p.Opacity)), slices.Max(p.Opacity)
	for i, a := range p.Opacity {
		margin[i] = a < solid
	}
	outline := 0
	for y := 1; y < p.Height; y++ {
		for i := y*p.Width + 1; i < (y+1)*p.Width; i++ {
			if margin[i] != margin[i-1] || margin[i] != margin[i-p.Width] {
				outline++
			}
		}
	}
	for y, detail := 1, 0; y < p.Height && solid > 0; y++ {
		for i := y*p.Width + 1; i < (y+1)*p.Width; i++ {
			left, above := i-1, i-p.Width
			if !margin[i] && !margin[left] && !margin[above] && (p.differ(i, left) || p.differ(i, above)) {
				detail++
			}
		}
		if detail > outline {
			return margin
		}
	}
	return nil
}

// differ reports whether two pixels do in any channel.
func (p *Planes) differ(i, j int) bool {
	size := p.Size()
	for start := 0; start < len(p.Pix); start += p.Width * p.Height * size {
		if string(p.Pix[start+i*size:][:size]) != string(p.Pix[start+j*size:][:size]) {
			return true
		}
	}
	return false
}

// composite lays an 8-bit picture on a ground that it shows against.
func (p Planes) composite() {
	ground := p.ground()
	for c := range p.Channels {
		plane := p.plane(c)
		for i, a := range p.Opacity {
			if a < 255 {
				plane[i] = uint8(min((weigh(plane[i], a, p.premultiplied)+ground*int(^a)+127)/255, 255))
			}
		}
	}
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
func (p Planes) ground() int {
	var dark, middle, light, sum int64
	for y := range p.Height {
		for x, a := range p.Opacity[y*p.Width:][:p.Width] {
			level := 0
			for c := range p.Channels {
				level += weigh(p.Pix[(c*p.Height+y)*p.Width+x], a, p.premultiplied)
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
