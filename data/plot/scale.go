package plot

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Scale gives values their colours: from dark to light, as matplotlib's
// viridis does, or from blue through white to red if it spans 0.
type Scale struct{ Low, High float64 }

var (
	sequential = []uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	diverging  = []uint32{0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b}
	blues      = []uint32{0xffffff, 0xc6dbef, 0x6baed6, 0x2171b5, 0x08306b}
)

// ScaleOf returns the scale from 0 that holds the values. It is even about 0 if any is negative.
func ScaleOf(values ...[]float32) (s Scale) {
	for _, part := range values {
		for _, v := range part {
			if x := float64(v); finite(x) {
				s.Low, s.High = min(s.Low, x), max(s.High, x, -x)
			}
		}
	}
	if s.Low < 0 {
		s.Low = -s.High
	} else if s.High == 0 {
		s.High = 1
	}
	return s
}

// Colour returns a value's colour. NaN is grey.
func (s Scale) Colour(value float64) color.RGBA {
	if s.Low < 0 && s.High > 0 {
		return blend(diverging, 0.5+value/max(s.High, -s.Low)/2)
	}
	return blend(sequential, (value-s.Low)/(s.High-s.Low))
}

// blend interpolates evenly spaced colours at t, from 0 to 1.
func blend(stops []uint32, t float64) color.RGBA {
	t = max(0, min(t, 1)) * float64(len(stops)-1)
	if !finite(t) {
		return rgb(0x999999)
	}
	i := min(int(t), len(stops)-2)
	a, b := rgb(stops[i]), rgb(stops[i+1])
	mix := func(x, y uint8) uint8 { return uint8(float64(x) + (t-float64(i))*(float64(y)-float64(x)) + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// Bar returns the scale's colour bar, to set beside a figure of the given height.
func (s Scale) Bar(height vg.Length) *Figure {
	strip := image.NewRGBA(image.Rect(0, 0, 16, 128))
	for i := range 16 * 128 {
		strip.SetRGBA(i%16, i/16, s.Colour(s.High-(s.High-s.Low)*float64(i/16)/127))
	}
	text := Text(tickSize)
	text.XAlign = draw.XLeft
	digits := 3
	for digits < 6 && math.Abs(s.High)*math.Pow10(2-digits) > math.Abs(s.High-s.Low) { // a narrow scale needs more
		digits++
	}
	return Drawing(46, height, func(c draw.Canvas) {
		c = draw.Crop(c, margin, margin+6-c.Size().X, gap, -caption-gap)
		c.DrawImage(c.Rectangle, strip)
		c.FillText(text, vg.Point{X: c.Max.X + 2, Y: c.Max.Y - 3}, label(s.High, digits))
		c.FillText(text, vg.Point{X: c.Max.X + 2, Y: c.Min.Y + 4}, label(s.Low, digits))
	})
}
