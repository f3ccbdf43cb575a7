package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
	"gonum.org/v1/plot/font"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/region"
)

// An Outlined is a region to draw, with its angle.
type Outlined struct {
	Pixels     region.Pixels
	Name, Note string  // The note is written if there is room, and the name if there is more.
	Angle      float64 // degrees in the specimen; NaN for no stroke
	Order      float64 // from 0 to 1
}

// Overlay draws regions and a boundary over the image, dimmed, with a scale bar. Each region has a stroke along its
// angle, in the hue of that and longer the greater its order.
func (o Orientations) Overlay(regions []Outlined, boundary []region.Path) image.Image {
	const smallest, largest, mostLabels = 900, 4096, 400
	long := max(o.Image.Width, o.Image.Height)
	zoom := float64(min(max(long, smallest), largest)) / float64(long)
	scaled := func(v float64) int { return int(math.Round(zoom * v)) }
	out := o.grey(zoom, 0.6)
	for _, r := range regions {
		for _, path := range r.Pixels.Outline() {
			for i, p := range path.Points {
				q := path.Points[(i+1)%len(path.Points)]
				side := image.Rect(scaled(p.X), scaled(p.Y), scaled(q.X), scaled(q.Y))
				for x, y := side.Min.X, side.Min.Y; x <= side.Max.X && y <= side.Max.Y; {
					out.SetRGBA(x, y, rgb(0xe0e0e0))
					if side.Dx() > 0 {
						x++
					} else {
						y++
					}
				}
			}
		}
	}
	pen := pen{out: out}
	place := func(p region.Point) complex128 { return complex(zoom*p.X, zoom*p.Y) }
	for _, path := range boundary {
		for i, p := range path.Points {
			if i+1 < len(path.Points) || path.Closed {
				pen.line(place(p), place(path.Points[(i+1)%len(path.Points)]), 3, rgb(0xffe020))
			}
		}
	}
	for _, r := range regions {
		centre, side := place(within(r.Pixels)), zoom*math.Sqrt(float64(r.Pixels.Count()))
		if !math.IsNaN(r.Angle) {
			half := toward(r.Angle, o.Image.PixelSize) * complex(side*(0.1+0.3*r.Order), 0)
			pen.line(centre-half, centre+half, min(max(side/16, 1.5), 5), Hue(float32(r.Angle), 0.6, 1))
			centre += complex(0, math.Abs(imag(half))+min(side/8, 12)) // A label stands under the stroke.
		}
		if len(regions) <= mostLabels {
			write(out, centre, side, strings.TrimPrefix(r.Name+": "+r.Note, ": "), r.Note)
		}
	}
	o.drawScaleBar(out, zoom)
	return out
}

// within is a region's centre or, if that is not in the region, the middle of its middle span.
func within(p region.Pixels) region.Point {
	if centre := p.Geometry(data.PixelSize{}).Centre; p.Contains(int(centre.X), int(centre.Y)) {
		return centre
	}
	s := p[len(p)/2]
	return region.Point{X: float64(s.From+s.To) / 2, Y: float64(s.Y) + 0.5}
}

// toward is a step of one pixel on the grid, along a direction in the specimen.
func toward(degrees float64, pixel data.PixelSize) complex128 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return cmplx.Rect(1, math.Atan2(-sin/pixel.Aspect(), cos))
}

// MarkDefects draws on a map whose pixels are the image's. A charge of 0.5 is a white dot with a tail along its
// direction, and one of -0.5 is black, with three arms.
func MarkDefects(out draw.Image, defects []orientation.Defect, pixel data.PixelSize) {
	size := float64(min(max(out.Bounds().Dx()/400, 2), 4))
	pen := pen{out: out}
	for _, d := range defects {
		colours, arms, length := [2]color.Color{color.Black, color.White}, 1, 6*size
		if d.Charge < 0 {
			colours, arms, length = [2]color.Color{color.White, color.Black}, 3, 4*size
		}
		centre := complex(d.X, d.Y)
		for i, colour := range colours {
			rim := float64(2 - 2*i)
			for arm := 0; arm < arms && !math.IsNaN(d.Direction); arm++ {
				end := centre + toward(d.Direction+120*float64(arm), pixel)*complex(length+rim/2, 0)
				pen.line(centre, end, size+rim, colour)
			}
			var disc []complex128
			for k := range 16 {
				disc = append(disc, centre+cmplx.Rect(1.5*size+rim/2, float64(k)*math.Pi/8))
			}
			pen.fill(colour, disc...)
		}
	}
}

// A pen draws small shapes on a large picture, in a time that goes by their own size.
type pen struct {
	out draw.Image
	vector.Rasterizer
}

func (p *pen) line(from, to complex128, width float64, colour color.Color) {
	const piece = 256 // pixels, so that a long diagonal does not cover the picture
	across := cmplx.Rect(width/2, cmplx.Phase(to-from)) * 1i
	steps := math.Ceil(cmplx.Abs(to-from) / piece)
	for i := range int(steps) {
		a, b := from+(to-from)*complex(float64(i)/steps, 0), from+(to-from)*complex(float64(i+1)/steps, 0)
		p.fill(colour, a+across, b+across, b-across, a-across)
	}
}

func (p *pen) fill(colour color.Color, corners ...complex128) {
	var box image.Rectangle
	for _, c := range corners {
		x, y := int(math.Floor(real(c))), int(math.Floor(imag(c)))
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	if box = box.Intersect(p.out.Bounds()); box.Empty() {
		return
	}
	p.Reset(box.Dx(), box.Dy())
	for i, c := range corners {
		if x, y := float32(real(c)-float64(box.Min.X)), float32(imag(c)-float64(box.Min.Y)); i == 0 {
			p.MoveTo(x, y)
		} else {
			p.LineTo(x, y)
		}
	}
	p.ClosePath()
	p.Draw(p.out, box, image.NewUniform(colour), image.Point{})
}

// write centres the first of some texts that has room, in white on a dark ground, within the picture.
func write(out *image.RGBA, centre complex128, room float64, texts ...string) {
	size := max(12, min(int(room/8), out.Rect.Dx()/55)) // pixels
	face := font.DefaultCache.Lookup(Text(12).Font, font.Length(size))
	d := xfont.Drawer{Dst: out, Src: image.White, Face: face.FontFace(72)}
	widthOf := func(text string) int { return d.MeasureString(text).Ceil() + 4 }
	first := slices.IndexFunc(texts, func(text string) bool { return float64(widthOf(text)) < 0.95*room })
	if first < 0 {
		return
	}
	text, width := texts[first], widthOf(texts[first])
	x := max(min(int(real(centre))-width/2, out.Rect.Dx()-width), 0)
	y := max(min(int(imag(centre))-size/2, out.Rect.Dy()-size-2), 0)
	draw.Draw(out, image.Rect(x, y, x+width, y+size+2), image.NewUniform(color.NRGBA{A: 150}), image.Point{}, draw.Over)
	d.Dot = fixed.P(x+2, y+size-1)
	d.DrawString(text)
}
