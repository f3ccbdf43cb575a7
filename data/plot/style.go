package plot

import (
	"image/color"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The house style's sizes, in points.
const (
	margin    vg.Length = 4
	titleSize vg.Length = 9.5
	labelSize vg.Length = 8.5
	tickSize  vg.Length = 7.5
)

var (
	ink   = color.Gray{0x22}
	faint = color.Gray{0xe4}
)

// Colours is the number of series that [Colour] tells apart.
const Colours = 14

// lineColours has Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for their yellow.
// Then come a wine, a lime, a violet, a brown, a turquoise and a magenta.
var lineColours = [Colours]uint32{
	0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x999999,
	0x99004d, 0xa6cc1f, 0x7a3ff2, 0x7f5a1e, 0x19dfcf, 0xff33cc,
}

// Colour returns the colour of series i. After so many [Colours], they repeat.
func Colour(i int) color.Color { return rgb(lineColours[uint(i)%Colours]) }

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// Text returns the house style for text of a size in points, centred on its place.
func Text(size vg.Length) text.Style {
	return text.Style{
		Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: draw.XCenter, Handler: gonum.DefaultTextHandler,
		YAlign: -0.4, // the middle of a capital, which is above that of the line
	}
}

func axes(title, xLabel, yLabel string) *gonum.Plot {
	p := gonum.New()
	restyle := func(s *text.Style, size vg.Length) { s.Font, s.Color = Text(size).Font, ink }
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.Title.Padding, p.BackgroundColor = margin, nil
	restyle(&p.Title.TextStyle, titleSize)
	restyle(&p.Legend.TextStyle, tickSize)
	for _, a := range []*gonum.Axis{&p.X, &p.Y} {
		restyle(&a.Label.TextStyle, labelSize)
		restyle(&a.Tick.Label, tickSize)
		a.Color, a.Tick.Color = ink, ink
		a.Padding, a.Label.Padding, a.Tick.Length = 3, 3, 3
		a.Tick.Marker = gonum.TickerFunc(roundTicks)
	}
	return p
}
