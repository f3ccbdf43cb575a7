package plot

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/parallel"
)

// Hue is the colour of an angle in degrees: red at 0, green at 60 and blue at 120. NaN is grey.
// Saturation and value run from 0 to 1.
func Hue(degrees, saturation, value float32) color.RGBA {
	if !(0 <= degrees && degrees < 180) {
		if degrees = float32(data.WrapAngle(float64(degrees))); degrees != degrees {
			degrees, saturation = 0, 0
		}
	}
	// In each sixth of the circle, one channel is high, one is low, and the third rises or falls between them.
	sixth := int(degrees * (1.0 / 30))
	top, depth := 255*value+0.5, 255*value*saturation
	gone := depth * (degrees*(1.0/30) - float32(sixth))
	levels := [4]uint8{uint8(top), uint8(top - depth), uint8(top - depth + gone), uint8(top - gone)}
	k := &sixths[sixth]
	return color.RGBA{levels[k[0]&3], levels[k[1]&3], levels[k[2]&3], 255}
}

// sixths says whether red, green and blue are high (0), low (1), rising (2) or falling (3). The last is 180°.
var sixths = [7][3]uint8{{0, 2, 1}, {3, 0, 1}, {1, 0, 2}, {1, 3, 0}, {2, 1, 0}, {0, 1, 3}, {0, 2, 1}}

// An Orientations draws the map of an image.
type Orientations struct {
	Image  *data.Image
	Map    *orientation.Map // with its angles, for all but the legend and the histogram
	Signed bool             // label angles from -90 to 90

	Spacing int // of the vectors, in pixels; 0 for a fortieth of the longer side
	// ScaleBar is the bar's length in the unit of the pixel size. 0 chooses a round one, and [NoScaleBar] draws none.
	// An image whose pixel size is not known has none.
	ScaleBar float64
}

// Hues is the map alone, pixel for pixel. Hue is the angle and brightness the confidence, so that ground is black
// whether it was dark or light.
func (o Orientations) Hues() image.Image {
	m := o.Map
	return paint(m.Width, m.Height, func(i int) color.RGBA {
		if !(m.Angle[i] >= 0) {
			return color.RGBA{A: 255}
		}
		return Hue(m.Angle[i], 1, m.Confidence[i])
	})
}

// Colours is the map over the image, pixel for pixel, with a scale bar. It is an [*image.RGBA]. Hue is the angle,
// saturation the confidence, and brightness the image's own.
func (o Orientations) Colours() image.Image {
	// Black has no hue. So sure structure is raised this much of the way to white, and shows if it is faint or dark.
	const lift = 0.45
	m, brightness := o.Map, newBrightness(o.Image)
	out := paint(m.Width, m.Height, func(i int) color.RGBA {
		value := brightness.at(i)
		if !(m.Angle[i] >= 0) {
			return Hue(0, 0, value)
		}
		sure := m.Confidence[i] * m.Confidence[i] // Unsquared, it would leave a haze on the ground between fibres.
		return Hue(m.Angle[i], m.Confidence[i], value+lift*sure*(1-value))
	})
	o.drawScaleBar(out, 1)
	return out
}

// paint colours each pixel, by its index.
func paint(width, height int, colour func(i int) color.RGBA) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	parallel.Stretches(width*height, func(from, to int) {
		for i := from; i < to; i++ {
			c, pixel := colour(i), out.Pix[4*i:][:4]
			pixel[0], pixel[1], pixel[2], pixel[3] = c.R, c.G, c.B, c.A
		}
	})
	return out
}

// Legend is the key to the colours: a half disc in which the direction of each ray is the angle that has its hue.
func (o Orientations) Legend() *Figure {
	const radius, n = 40, 160 // in points, and in pixels
	disc := paint(2*n, n, func(i int) color.RGBA {
		x, y := float64(i%(2*n)-n)+0.5, float64(n-i/(2*n))-0.5
		r := math.Hypot(x, y) / n
		if r > 1 {
			return rgb(0xffffff)
		}
		return Hue(float32(math.Atan2(y, x)*180/math.Pi), float32(r), 1)
	})
	return Drawing(132, 90, func(c draw.Canvas) {
		centre := vg.Point{X: c.Center().X, Y: c.Max.Y - radius - 20}
		toward := func(degrees float64, r vg.Length) vg.Point {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			return centre.Add(vg.Point{X: r * vg.Length(cos), Y: r * vg.Length(sin)})
		}
		c.DrawImage(vg.Rectangle{Min: toward(180, radius), Max: centre.Add(vg.Point{X: radius, Y: radius})}, disc)
		for _, tick := range DegreeTicks(0, o.Signed) {
			c.FillText(Text(labelSize), toward(tick.Value, radius+12), tick.Label)
		}
		c.FillText(Text(tickSize), centre.Sub(vg.Point{Y: 17}), "hue: angle\nsaturation: confidence")
	})
}

// DegreeTicks marks half a turn from first, in 45s. The labels are from 0 to 180, or if signed from -90 to 90.
func DegreeTicks(first float64, signed bool) (ticks gonum.ConstantTicks) {
	for x := first; x <= first+180; x += 45 {
		shown := x
		if x < 0 && !signed {
			shown += 180
		} else if x > 180 || x > 90 && signed {
			shown -= 180
		}
		ticks = append(ticks, gonum.Tick{Value: x, Label: fmt.Sprint(shown, "°")})
	}
	return ticks
}

// Histogram draws a summary's histogram in the map's colours, with its peaks marked.
func (o Orientations) Histogram(title string, s orientation.Summary) *Figure {
	f := New(title, "angle", "% of length per degree")
	f.Width = 320
	p, first := f.Plot, 0
	if o.Signed {
		first = -90
	}
	const barWidth = 3 // degrees of one colour
	curve := make(plotter.XYs, orientation.Bins+1)
	for i := range curve {
		curve[i] = plotter.XY{X: float64(first + i), Y: 100 * s.Histogram[(first+i+orientation.Bins)%orientation.Bins]}
	}
	for i := 0; i < orientation.Bins; i += barWidth {
		top := curve[i:min(i+barWidth+2, len(curve))] // It runs under the next, which leaves no seam.
		outline := append(plotter.XYs{{X: top[len(top)-1].X}, {X: top[0].X}}, top...)
		hue := Hue(float32(top[0].X+barWidth/2.0), 0.7, 0.92)
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: hue})
	}
	p.Add(&plotter.Line{XYs: curve, LineStyle: draw.LineStyle{Color: ink, Width: 0.8}})
	top := max(p.Y.Max, 1)
	marks := &plotter.Labels{}
	for _, peak := range s.Peaks {
		x := data.WrapAngle(peak.Angle-float64(first)) + float64(first)
		dashed := draw.LineStyle{Color: ink, Width: 0.4, Dashes: []vg.Length{2, 2}}
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: x}, {X: x, Y: top}}, LineStyle: dashed})
		const room = 32 // degrees, for a label. It takes the lower of two lines that has that, or else is left out.
		heights := slices.DeleteFunc([]float64{1.05 * top, 1.12 * top}, func(y float64) bool {
			return slices.ContainsFunc(marks.XYs, func(at plotter.XY) bool {
				return at.Y == y && math.Abs(at.X-x) < room
			})
		})
		if len(heights) == 0 {
			continue
		}
		marks.XYs = append(marks.XYs, plotter.XY{X: x, Y: heights[0]})
		marks.Labels = append(marks.Labels, fmt.Sprintf("%.1f°, %.0f%%", cell.Angle(x, 1), 100*peak.Share))
		marks.TextStyle = append(marks.TextStyle, Text(tickSize))
	}
	p.Add(marks)
	p.X.Tick.Marker, p.X.Min, p.X.Max = DegreeTicks(float64(first), o.Signed), float64(first), float64(first+180)
	p.Y.Min, p.Y.Max = 0, 1.17*top
	return f
}
