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
type Adapted struct{ bench }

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
	level := a.read(img, channel, seen)
	for octave, sight := range sights {
		part := tile.Sub(seen.Min)
		part.Min, part.Max = part.Min.Div(1<<octave), part.Max.Div(1<<octave)
		if octave > 0 {
			level = a.halve(a.smooth(level))
		}
		a.compare(sight, level, part, thresholds)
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
	return p
}

// rootContrast is the mean root of the differences within about six pixels, for each 2x2 block. Its square is a typical
// difference that one bright speck hardly moves.
func (a *Adapted) rootContrast(level plane) plane {
	p := a.halve(a.smooth(a.halve(a.around(level, kernel.BlockContrast))))
	for range Surround {
		p = a.smooth(p)
	}
	return a.smooth(a.double(p))
}

// compare fills the sight of a part of a level.
func (a *Adapted) compare(s Sight, level plane, part image.Rectangle, thresholds []float32) {
	roots, width, height := a.rootContrast(level), part.Dx(), part.Dy()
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
