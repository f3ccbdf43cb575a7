// Package region holds the parts of an image that people outline or segment: cells, tiles and boundaries.
// It reads them from label images, ImageJ's ROIs, QuPath's GeoJSON and CurveAlign's lists of points.
//
// Places are in pixels from the top left corner of the image, so the centre of the first pixel is at 0.5, 0.5.
// Angles are as in package data.
package region

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sort"

	"github.com/striate/striate/data"
)

// A Span is the pixels of row Y from column From up to, but not including, To.
type Span struct{ Y, From, To int }

// Pixels are a set of pixels, as spans in reading order that do not touch.
type Pixels []Span

// Rectangle returns the pixels of a rectangle.
func Rectangle(r image.Rectangle) (p Pixels) {
	for y := r.Min.Y; y < r.Max.Y && !r.Empty(); y++ {
		p = append(p, Span{y, r.Min.X, r.Max.X})
	}
	return p
}

// NonZero returns the pixels at which any channel of a mask is not zero.
func NonZero(mask *data.Image) Pixels {
	channels, row := make([]Pixels, mask.Channels), make([]float32, mask.Width)
	for c := range channels {
		for y := range mask.Height {
			mask.Row(row, c, y, 0)
			for x, v := range row {
				if v > 0 || v < 0 {
					channels[c].Add(Span{y, x, x + 1})
				}
			}
		}
	}
	return Union(channels...)
}

// Add adds a span, which must not start before the last one does.
func (p *Pixels) Add(s Span) {
	if n := len(*p); n > 0 && (*p)[n-1].Y == s.Y && (*p)[n-1].To >= s.From {
		(*p)[n-1].To = max((*p)[n-1].To, s.To)
	} else if s.From < s.To {
		*p = append(*p, s)
	}
}

// Union returns the pixels that are in any of the sets.
func Union(sets ...Pixels) (union Pixels) {
	if len(sets) == 1 {
		return sets[0]
	}
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Or(a.Y-b.Y, a.From-b.From) })
	for _, s := range all {
		union.Add(s)
	}
	return union
}

// from returns the spans that end after a pixel, in reading order.
func (p Pixels) from(x, y int) Pixels {
	return p[sort.Search(len(p), func(i int) bool { return p[i].Y > y || p[i].Y == y && p[i].To > x }):]
}

// Contains reports whether a pixel is in the set.
func (p Pixels) Contains(x, y int) bool {
	rest := p.from(x, y)
	return len(rest) > 0 && rest[0].Y == y && rest[0].From <= x
}

// Intersect returns the pixels that are in both sets. It is quickest if p is the smaller.
func (p Pixels) Intersect(q Pixels) Pixels {
	both := make(Pixels, 0, len(p))
	for _, s := range p {
		for rest := q.from(s.From, s.Y); len(rest) > 0 && rest[0].Y == s.Y && rest[0].From < s.To; rest = rest[1:] {
			both = append(both, Span{s.Y, max(s.From, rest[0].From), min(s.To, rest[0].To)})
		}
	}
	return both
}

// Count is the number of pixels.
func (p Pixels) Count() (n int) {
	for _, s := range p {
		n += s.To - s.From
	}
	return n
}

// Bounds is the smallest rectangle that holds the pixels.
func (p Pixels) Bounds() (r image.Rectangle) {
	for _, s := range p {
		r = r.Union(image.Rect(s.From, s.Y, s.To, s.Y+1))
	}
	return r
}

// Scale gives the width and height of a pixel in the unit in which lengths are reported: the specimen's if that is
// known, and otherwise "px", the width of a pixel.
func Scale(pixel data.PixelSize) (width, height float64, unit string) {
	if pixel.Unit == "" || !(pixel.X > 0 && pixel.Y > 0) {
		return 1, pixel.Aspect(), "px"
	}
	return pixel.X, pixel.Y, pixel.Unit
}

// A Geometry describes a set of pixels by the ellipse that has the same second moments.
type Geometry struct {
	Centre     Point
	Area       float64 // in the square of [Scale]'s unit
	Axis       float64 // degrees in the specimen, along the ellipse; NaN if that is round within 1%
	Elongation float64 // the ellipse's length over its width
}

// Geometry measures a set that is not empty.
func (p Pixels) Geometry(pixel data.PixelSize) Geometry {
	var centre Point
	count := float64(p.Count())
	for _, s := range p {
		share := float64(s.To-s.From) / count
		centre.X += share * float64(s.From+s.To) / 2
		centre.Y += share * (float64(s.Y) + 0.5)
	}
	width, height, _ := Scale(pixel)
	var xx, yy, xy float64 // with y up. A side of length a has a variance of a²/12
	for _, s := range p {
		n := float64(s.To - s.From)
		x, y := (float64(s.From+s.To)/2-centre.X)*width, (centre.Y-float64(s.Y)-0.5)*height
		xx += n * (x*x + n*n*width*width/12)
		yy += n * (y*y + height*height/12)
		xy += n * x * y
	}
	difference := math.Hypot(xx-yy, 2*xy) // between the variances along and across
	g := Geometry{Centre: centre, Area: count * width * height, Axis: math.NaN()}
	if g.Elongation = math.Sqrt((xx + yy + difference) / (xx + yy - difference)); g.Elongation > 1.01 {
		g.Axis = data.WrapAngle(math.Atan2(2*xy, xx-yy) * 90 / math.Pi)
	}
	return g
}
