package raster

import (
	"fmt"
	"image/color"
	"math"
	"runtime/debug"
	"slices"
)

// Flatten returns the picture's planes, upright. A channel other than 0 picks
// that one, counting from 1. The raster's pixels may become the result's.
func (r *Raster) Flatten(channel int) (Planes, error) {
	stored := r.Model == Grey || r.Model == Inverted || r.Model == RGB
	channels := 3
	if stored {
		channels = r.Samples
	}
	if channel < 0 || channel > channels {
		return Planes{}, fmt.Errorf("no channel %d: the image has %d, counted from 1", channel, channels)
	}
	if r.Width == 0 || r.Height == 0 {
		return NewPlanes(r.Width, r.Height, 1, Uint8), nil
	}
	Reclaim(r.Width * r.Height)
	var p Planes
	switch r.Model {
	case yCbCr:
		p = r.fromYCbCr()
	case Indexed:
		p = r.fromPalette()
	case CMYK:
		p = r.fromInk()
	default:
		p = r.fromSamples(channel)
	}
	if !stored && channel > 0 && p.Channels > 1 {
		p.Channels, p.Pix = 1, slices.Clone(p.plane(channel-1))
	}
	r.markInvalid(&p)
	if p.Inverted = r.Model == Inverted && p.Deep(); r.Model == Inverted && !p.Deep() {
		invert(p.Pix)
	}
	if pickedAlpha := stored && channel > 1 && channel-1 == r.Alpha; !pickedAlpha {
		p = p.withOpacity(r.opacity(), r.Premultiplied)
	}
	return p.upright(r.Orientation), nil
}

// Reclaim frees what earlier steps left behind, if that may be much. The
// collector would otherwise let the heap double first.
func Reclaim(pixels int) {
	if pixels > 32e6 {
		debug.FreeOSMemory()
	}
}

func (r *Raster) markInvalid(p *Planes) {
	p.markGaps()
	if r.NoData != nil && r.Model != Indexed {
		p.markNoData(*r.NoData)
	}
	for i := (r.Height - r.Footer) * r.Width; i < r.Height*r.Width; i++ {
		p.mark(i)
	}
}

func (r *Raster) fromSamples(channel int) Planes {
	switch intensities := r.intensities(); {
	case channel > 0:
		return r.pick(channel - 1)
	case r.Model == RGB && !r.colourless():
		return r.pick(0, 1, 2)
	case r.Model == RGB || len(intensities) == 1:
		return r.pick(0)
	default:
		return r.mean(intensities)
	}
}

// intensities lists the samples that are not opacity.
func (r *Raster) intensities() []int {
	all := []int{0}
	for s := 1; s < r.Samples; s++ {
		if s != r.Alpha {
			all = append(all, s)
		}
	}
	return all
}

// colourless reports whether red, green and blue are equal everywhere.
func (r *Raster) colourless() bool {
	n := r.Size()
	for y := range r.Height {
		row := r.row(y)
		for first := range n {
			for i := first; i < len(row); i += r.Samples * n {
				if row[i] != row[i+n] || row[i] != row[i+2*n] {
					return false
				}
			}
		}
	}
	return true
}

// pick makes a plane of each of the samples.
func (r *Raster) pick(samples ...int) Planes {
	if r.Samples == 1 && r.Stride == r.Width*r.Size() && !r.Borrowed {
		pix := r.Pix[:r.Height*r.Stride]
		ToNative(pix, r.Size(), r.BigEndian)
		return Planes{Width: r.Width, Height: r.Height, Channels: 1, Type: r.Type, Pix: pix}
	}
	p := NewPlanes(r.Width, r.Height, len(samples), r.Type)
	for y := range r.Height {
		for c, s := range samples {
			r.sampleRow(p.row(c, y), s, y)
		}
	}
	return p
}

// mean makes one plane of the samples' mean: of bytes if they are bytes, and otherwise of floats.
func (r *Raster) mean(samples []int) Planes {
	t := Float32
	if r.Type == Uint8 {
		t = Uint8
	}
	p, values, mean := NewPlanes(r.Width, r.Height, 1, t), r.values(), make([]float64, r.Width)
	p.Averaged = true
	for y := range r.Height {
		clear(mean)
		for _, s := range samples {
			for x, v := range values(s, y) {
				mean[x] += v
			}
		}
		for x := range mean {
			mean[x] /= float64(len(samples))
		}
		if p.Deep() {
			convert(view[float32](p.row(0, y)), mean)
		} else {
			quantise(p.row(0, y), mean, 0, math.MaxUint8)
		}
	}
	return p
}

// colours is the palette, padded with black so that any byte is an index.
func (r *Raster) colours() (table [256]color.NRGBA) {
	for i := range table {
		table[i].A = 255
		if i < len(r.Palette) {
			table[i] = color.NRGBAModel.Convert(r.Palette[i]).(color.NRGBA)
		}
	}
	return table
}

func (r *Raster) fromPalette() Planes {
	var tables [3][256]uint8
	for i, c := range r.colours() {
		tables[0][i], tables[1][i], tables[2][i] = c.R, c.G, c.B
	}
	channels := 3
	if tables[0] == tables[1] && tables[1] == tables[2] {
		channels = 1
	}
	p := NewPlanes(r.Width, r.Height, channels, Uint8)
	for y := range r.Height {
		for c := range channels {
			r.lookUp(p.row(c, y), &tables[c], y)
		}
	}
	return p
}

func (r *Raster) lookUp(dst []uint8, table *[256]uint8, y int) {
	row, step := r.row(y), r.Samples
	for x := range dst {
		dst[x] = table[row[x*step]]
	}
}

func (r *Raster) fromInk() Planes {
	p, levels, black := NewPlanes(r.Width, r.Height, 3, Uint8), r.levels(), make([]uint8, r.Width)
	for y := range r.Height {
		levels(black, 3, y)
		for c := range 3 {
			row := p.row(c, y)
			levels(row, c, y)
			for x, ink := range row {
				row[x] = uint8((int(^ink)*int(^black[x]) + 127) / 255)
			}
		}
	}
	return p
}
