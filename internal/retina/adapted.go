package retina

import (
	"image"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

const (
	// Octaves is the number of scales at which [Adapted] cells look: the image's own, and each half the last.
	Octaves = 4
	// Alignment divides the sides of whatever they look at. The coarsest scale pools its contrast over 4x4 pixels.
	Alignment = 4 << (Octaves - 1)
)

// Surround is the number of times that the contrast is smoothed, which gives it a standard deviation of six pixels.
const Surround = 4

// reach is how far from a pixel its codes may depend on the image. At the coarsest scale, each smoothing of the
// contrast spans 4 pixels, and all the other filters 12 together.
const reach = (4*Surround + 12) << (Octaves - 1)

// Adapted is a retina of ON and OFF cells whose thresholds follow the contrast around them, as horizontal cells make
// them. It answers alike to faint and bright structure, at any gain and offset. It keeps its memory between calls.
type Adapted struct {
	bench
	// Of the last look:
	levels, roots [Octaves]plane
	tile          image.Rectangle // in the first level
}

// Sight is what the cells make of one colour channel at one scale.
type Sight struct {
	Codes    []uint8   // [thresholds, ON and OFF, height, width]
	Contrast []float32 // [height/2, width/2]: the typical difference between pixels; NaN where none is known
}

// Look fills a sight for each octave of a channel, over a tile of a frame. Both are in the image's pixels, and may pass
// its edges; their sides, and the tile's place in the frame, are multiples of [Alignment]. A tile's codes are those
// of the whole frame. Thresholds are multiples of the contrast.
func (a *Adapted) Look(
	sights [Octaves]Sight, img *data.Image, channel int, frame, tile image.Rectangle, thresholds []float32,
) {
	a.lent = 0
	seen := tile.Inset(-reach).Intersect(frame)
	a.levels[0], a.tile = a.read(img, channel, seen), tile.Sub(seen.Min)
	for octave, sight := range sights {
		if octave > 0 {
			a.levels[octave] = a.halve(a.smooth(a.levels[octave-1]))
		}
		a.roots[octave] = a.rootContrast(a.levels[octave])
		a.compare(sight, octave, thresholds)
	}
}

const (
	// Reduction is the factor by which [Adapted.Reduced] shortens a side.
	Reduction = 4
	// ReductionBlurs are of the second octave. They leave a fiftieth of stripes that the reduction would alias.
	ReductionBlurs = 4
	// LeastKept is the root of the least share of the contrast that must survive the reduction. Less may be only an
	// alias, or moiré, which cells that adapt would see as plainly as anything else.
	LeastKept = 0.45
)

// Reduced calls keep with each row of the last tile that was looked at, made smaller by [Reduction]. It is NaN where
// there is only finer structure.
func (a *Adapted) Reduced(keep func(y int, row []float32)) {
	p := a.levels[1]
	for range ReductionBlurs {
		p = a.blur(p)
	}
	p = a.halve(p)
	fine, coarse := a.halve(a.roots[0]), a.double(a.rootContrast(p))
	part := image.Rectangle{a.tile.Min.Div(Reduction), a.tile.Max.Div(Reduction)}
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row, before, after := p.row(y), fine.row(y), coarse.row(y)
		for x := part.Min.X; x < part.Max.X; x++ {
			if after[x] < LeastKept*before[x] {
				row[x] = unknown
			}
		}
		keep(y-part.Min.Y, row[part.Min.X:part.Max.X])
	}
}

func (a *Adapted) read(img *data.Image, channel int, area image.Rectangle) plane {
	p, inside := a.plane(area.Dx(), area.Dy()), area.Intersect(img.Bounds())
	left, right := inside.Min.X-area.Min.X, inside.Max.X-area.Min.X
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.row(y - area.Min.Y)
		if y < inside.Min.Y || y >= inside.Max.Y {
			forget(row)
			continue
		}
		forget(row[:left])
		img.Row(row[left:right], channel, y, inside.Min.X)
		forget(row[right:])
	}
	return p.sealed()
}

// rootContrast is the mean root of the differences within about six pixels, for each 2x2 block. Its square is a typical
// difference that one bright speck hardly moves.
func (a *Adapted) rootContrast(level plane) plane {
	p := a.halve(a.smooth(a.halve(a.around(level, kernel.BlockContrast, kernel.BlockMean))))
	for range Surround {
		p = a.smooth(p)
	}
	return a.smooth(a.double(p))
}

// compare fills the tile's sight at an octave.
func (a *Adapted) compare(s Sight, octave int, thresholds []float32) {
	level, roots := a.levels[octave], a.roots[octave]
	part := image.Rectangle{a.tile.Min.Div(1 << octave), a.tile.Max.Div(1 << octave)}
	width, height := part.Dx(), part.Dy()
	contrast := a.floats(width)
	for y := range height {
		if y%2 == 0 {
			root := roots.row((part.Min.Y + y) / 2)[part.Min.X/2:][:width/2]
			twice(contrast, vek32.Mul_Into(s.Contrast[y/2*width/2:][:width/2], root, root))
		}
		pix := level.pix[(part.Min.Y+y)*(level.width+2)+part.Min.X:]
		kernel.SignedCodes(s.Codes[y*width:], width*height, pix, level.width+2, contrast, thresholds)
	}
}
