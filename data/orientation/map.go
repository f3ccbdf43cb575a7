// Package orientation holds maps of local orientation, and the statistics that
// describe them. Angles are as in package data.
package orientation

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/striate/striate/data"
)

// A Map gives the orientation of the texture around each pixel. Its arrays are
// [Height, Width].
type Map struct {
	Width, Height int
	Angle         []float32 // degrees in [0, 180); NaN where the window is flat
	Coherency     []float32 // from 0, for no preferred direction, to 1, for only one
	Energy        []float32 // mean squared difference between neighbours, in grey levels

	// Step is the number of the image's pixels, along a side, to one of the map's.
	Step int
	// Coarser holds the maps of any other patterns, at scales well apart, that
	// lie over this one. They count in its statistics.
	Coarser []*Map
}

// A Region is the part of an image to measure. Its zero value is all of it.
type Region struct {
	Rect image.Rectangle // if not empty, only these pixels
	Mask *data.Image     // if not nil, only where it is not black
}

// Check reports a region that does not fit an image of the given size.
func (r Region) Check(width, height int) error {
	if r.Mask != nil && (r.Mask.Width != width || r.Mask.Height != height) {
		return fmt.Errorf("the mask is %dx%d pixels, but the image is %dx%d", r.Mask.Width, r.Mask.Height, width, height)
	}
	if r.Rect != (image.Rectangle{}) && (r.Rect.Empty() || !r.Rect.In(image.Rect(0, 0, width, height))) {
		return fmt.Errorf("the rectangle of %dx%d at %d,%d does not lie inside the image, which is %dx%d",
			r.Rect.Dx(), r.Rect.Dy(), r.Rect.Min.X, r.Rect.Min.Y, width, height)
	}
	return nil
}

// Contains reports whether a pixel of the image is in the region.
func (r Region) Contains(x, y int) bool {
	if !r.Rect.Empty() && !image.Pt(x, y).In(r.Rect) {
		return false
	}
	if r.Mask == nil {
		return true
	}
	for i := y*r.Mask.Width + x; i < len(r.Mask.Pix); i += r.Mask.Width * r.Mask.Height {
		if r.Mask.Pix[i] != 0 {
			return true
		}
	}
	return false
}

// each visits the pixels of a map that lie in a region of an image of the given
// size. A coarser map is centred on the image.
func (m *Map) each(r Region, width, height int, visit func(i int)) {
	left, top := (width-1-(m.Width-1)*m.Step)/2, (height-1-(m.Height-1)*m.Step)/2
	bounds := cmp.Or(r.Rect, image.Rect(0, 0, width, height))
	for y := max(0, (bounds.Min.Y-top)/m.Step); y < m.Height && top+y*m.Step < bounds.Max.Y; y++ {
		for x := max(0, (bounds.Min.X-left)/m.Step); x < m.Width && left+x*m.Step < bounds.Max.X; x++ {
			if r.Contains(left+x*m.Step, top+y*m.Step) {
				visit(y*m.Width + x)
			}
		}
	}
}

// Weights returns the function that says how much pixel i's angle counts. With
// coherency c and energy E it is
//
//	c² min(max(cE - floor, 0), ceiling)
//
// The floor, 1.5 times the median of (1 - c)E, silences a noisy background. The
// ceiling, 3 times the mean of cE, keeps one bright edge from outweighing the
// rest. Both are taken over the pixels that are not flat. The factor c²
// discounts crossings, whose angle is a blend.
func (m *Map) Weights() func(i int) float64 {
	floor, ceiling, _ := m.limits(Region{}, m.Width, m.Height)
	return func(i int) float64 { return m.weight(i, floor, ceiling) }
}

func (m *Map) weight(i int, floor, ceiling float32) float64 {
	c := m.Coherency[i]
	return float64(c * c * min(max(c*m.Energy[i]-floor, 0), ceiling))
}

// limits also returns the number of pixels that they were taken over.
func (m *Map) limits(r Region, width, height int) (floor, ceiling float32, n int) {
	// The upper half of a positive float's bits rises with it, in steps of under 1%.
	var incoherent [1 << 15]int32
	var total float64
	m.each(r, width, height, func(i int) {
		if e, c := m.Energy[i], m.Coherency[i]; e > 0 {
			incoherent[math.Float32bits(e*(1-c))>>16&(1<<15-1)]++
			total, n = total+float64(e*c), n+1
		}
	})
	median := 0
	for seen := int(incoherent[0]); 2*seen < n; seen += int(incoherent[median]) {
		median++
	}
	return 1.5 * math.Float32frombits(uint32(median)<<16), float32(3 * total / float64(max(n, 1))), n
}

// Signed gives an angle in (-90, 90], as OrientationJ does.
func Signed(degrees float64) float64 {
	if degrees > 90 {
		return degrees - 180
	}
	return degrees
}
