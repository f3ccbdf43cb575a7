package retina

import (
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/kernel"
)

// A plane is a rectangle of floats inside a border of one pixel. NaN stands for what is not known, as the border is.
type plane struct {
	width, height int
	pix           []float32 // [height + 2, width + 2]
}

// bordered is row y with its border, for y from -1 to height.
func (p plane) bordered(y int) []float32 { return p.pix[(y+1)*(p.width+2):][:p.width+2] }

func (p plane) row(y int) []float32 { return p.bordered(y)[1 : p.width+1] }

var unknown = float32(math.NaN())

func forget(pix []float32) {
	for i := range pix {
		pix[i] = unknown
	}
}

// sealed writes the border.
func (p plane) sealed() plane {
	forget(p.bordered(-1))
	forget(p.bordered(p.height))
	for i := p.width + 2; i < len(p.pix); i += p.width + 2 {
		p.pix[i-1], p.pix[i] = unknown, unknown
	}
	return p
}

// A bench lends memory for planes, and takes it all back at once.
type bench struct {
	blocks [][]float32
	lent   int
}

func (b *bench) floats(n int) []float32 {
	if b.lent == len(b.blocks) {
		b.blocks = append(b.blocks, nil)
	}
	b.lent++
	return grow(&b.blocks[b.lent-1], n)
}

// plane returns one that is yet to be written, and then sealed.
func (b *bench) plane(width, height int) plane {
	return plane{width, height, b.floats((width + 2) * (height + 2))}
}

// bandPixels keeps a band of rows in the first-level cache.
const bandPixels = 2048

// around gives each pixel the mean of a measure over the four 2x2 blocks that hold it. It takes a band of rows as one
// long row, so the blocks that span two borders are computed too, and unused.
func (b *bench) around(p plane, measure, mean func(dst, upper, lower []float32)) plane {
	line := p.width + 2
	band := min(p.height, 1+bandPixels/line) * line
	out, blocks := b.plane(p.width, p.height), b.floats(band+line)
	measure(blocks[:line], p.pix, p.pix[line:])
	for first := line; first <= p.height*line; first += band {
		n := min(band, (p.height+1)*line-first)
		measure(blocks[line:][:n-1], p.pix[first:], p.pix[first+line:])
		mean(out.pix[first+1:][:n-2], blocks, blocks[line:])
		copy(blocks, blocks[n:][:line])
	}
	return out.sealed()
}

// smooth filters by (1, 2, 1)/4 along both axes.
func (b *bench) smooth(p plane) plane { return b.around(p, kernel.BlockMean, kernel.BlockMean) }

// blur is smooth, but a pixel beside an unknown one becomes unknown.
func (b *bench) blur(p plane) plane {
	other := b.floats(p.width + 2 + bandPixels)
	mean := func(dst, upper, lower []float32) {
		n := len(dst)
		kernel.Add(dst, upper, lower[1:])
		kernel.Add(other[:n], upper[1:], lower)
		kernel.Add(dst, dst, other)
		vek32.MulNumber_Inplace(dst, 0.25)
	}
	return b.around(p, mean, mean)
}

// halve is the mean of each 2x2 block, of a plane whose sides are even.
func (b *bench) halve(p plane) plane {
	out, means := b.plane(p.width/2, p.height/2), b.floats(p.width)
	for y := range out.height {
		kernel.BlockMean(means[:p.width-1], p.row(2*y), p.row(2*y+1))
		for x, row := 0, out.row(y); x < len(row); x++ {
			row[x] = means[2*x]
		}
	}
	return out.sealed()
}

// double repeats each pixel in a 2x2 block.
func (b *bench) double(p plane) plane {
	out := b.plane(2*p.width, 2*p.height)
	for y := range p.height {
		twice(out.row(2*y), p.row(y))
		copy(out.row(2*y+1), out.row(2*y))
	}
	return out.sealed()
}

func twice(dst, src []float32) {
	dst = dst[:2*len(src)]
	for x, v := range src {
		dst[2*x], dst[2*x+1] = v, v
	}
}
