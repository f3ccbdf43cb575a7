package plot

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/cmplx"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/vector"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/parallel"
)

// Hue is the colour of an angle in degrees: red at 0, green at 60 and blue at 120.
// Saturation and value run from 0 to 1.
func Hue(degrees, saturation, value float32) color.RGBA {
	channel := func(offset float32) uint8 {
		k := offset + degrees/30
		if k >= 6 {
			k -= 6
		}
		return uint8(255*value*(1-saturation*max(0, min(k, 4-k, 1))) + 0.5)
	}
	return color.RGBA{channel(5), channel(3), channel(1), 255}
}

// An Orientations draws the map of an image.
type Orientations struct {
	Image  *data.Image
	Map    *orientation.Map
	Signed bool // label angles from -90 to 90
}

func (o Orientations) label(degrees float64) string {
	if o.Signed {
		degrees = orientation.Signed(degrees)
	}
	return fmt.Sprintf("%.4g°", degrees)
}

// Hues is the map, pixel for pixel. Hue is the angle and brightness the confidence, so that ground is black whether it
// was dark or light, and faint structure is as plain as bright.
func (o Orientations) Hues() image.Image {
	out := image.NewRGBA(image.Rect(0, 0, o.Map.Width, o.Map.Height))
	o.paintHues(out)
	return out
}

func (o Orientations) paintHues(out *image.RGBA) {
	m := o.Map
	parallel.For(m.Height, func(y int) {
		for x := range m.Width {
			colour := color.RGBA{A: 255}
			if i := y*m.Width + x; m.Angle[i] >= 0 { // and so not NaN
				colour = Hue(m.Angle[i], 1, m.Confidence[i])
			}
			out.SetRGBA(x, y, colour)
		}
	})
}

// Colours is [Orientations.Hues] with a legend on its right.
func (o Orientations) Colours() image.Image {
	m := o.Map
	legend := o.legend().raster(screenDPI * max(4, min(m.Height/100, 40)) / 4)
	out := image.NewRGBA(image.Rect(0, 0, m.Width+legend.Bounds().Dx(), max(m.Height, legend.Bounds().Dy())))
	draw.Draw(out, out.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(out, legend.Bounds().Add(image.Pt(m.Width, 0)), legend, image.Point{}, draw.Src)
	o.paintHues(out)
	return out
}

// legend is a half disc: the direction of each ray is the angle that has its colour.
func (o Orientations) legend() *Figure {
	const radius = 40
	return Drawing(132, 104, func(c vgdraw.Canvas) {
		centre := vg.Point{X: c.Center().X, Y: c.Max.Y - radius - 20}
		toward := func(degrees float64, r vg.Length) vg.Point {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			return centre.Add(vg.Point{X: r * vg.Length(cos), Y: r * vg.Length(sin)})
		}
		const n = 160
		disc := image.NewRGBA(image.Rect(0, 0, 2*n, n))
		for i := range 2 * n * n {
			x, y := float64(i%(2*n)-n)+0.5, float64(n-i/(2*n))-0.5
			if r := math.Hypot(x, y) / n; r <= 1 {
				disc.SetRGBA(i%(2*n), i/(2*n), Hue(float32(math.Atan2(y, x)*180/math.Pi), 1, float32(r)))
			}
		}
		c.DrawImage(vg.Rectangle{Min: toward(180, radius), Max: centre.Add(vg.Point{X: radius, Y: radius})}, disc)
		for degrees := 0.0; degrees <= 180; degrees += 45 {
			c.FillText(Text(labelSize), toward(degrees, radius+12), o.label(degrees))
		}
		c.FillText(Text(tickSize), centre.Sub(vg.Point{Y: 22}), "hue: angle\nbrightness: confidence")
	})
}

// Vectors is the image, dimmed, under a grid of strokes. Each lies along the
// mean angle in its square, and is as long as that is well defined.
func (o Orientations) Vectors() image.Image {
	m, long := o.Map, max(o.Map.Width, o.Map.Height)
	zoom, spacing := float64(max(600, min(long, 1600)))/float64(long), max(4, long/40)
	out := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(zoom*float64(m.Width))), int(math.Ceil(zoom*float64(m.Height)))))
	var under image.Image = o.Image
	if zoom > 0.5 { // The scaler is much quicker on a standard image, but a large one is not worth copying.
		under = o.Image.Standard()
	}
	xdraw.ApproxBiLinear.Scale(out, out.Rect, under, under.Bounds(), draw.Src, nil)
	for i := range out.Pix {
		if i%4 < 3 {
			out.Pix[i] = uint8(int(out.Pix[i]) * 3 / 5)
		}
	}

	columns := (m.Width + spacing - 1) / spacing
	sums := make([]complex128, columns*((m.Height+spacing-1)/spacing))
	parallel.For(len(sums)/columns, func(row int) {
		for i := row * spacing * m.Width; i < min((row+1)*spacing, m.Height)*m.Width; i++ {
			if w := float64(m.Confidence[i]); w > 0.2 && m.Angle[i] >= 0 {
				sums[row*columns+i%m.Width/spacing] += cmplx.Rect(w, float64(m.Angle[i])*math.Pi/90)
			}
		}
	})
	var sum, squares float64
	for _, z := range sums {
		sum, squares = sum+cmplx.Abs(z), squares+real(z*cmplx.Conj(z))
	}
	pen, square := vector.NewRasterizer(out.Rect.Dx(), out.Rect.Dy()), zoom*float64(spacing)
	for i, z := range sums {
		share := min(math.Sqrt(cmplx.Abs(z)*sum/squares), 1)
		if !(share > 0.2) {
			continue
		}
		sin, cos := math.Sincos(cmplx.Phase(z) / 2)
		along := complex(cos, -sin/o.Image.PixelSize.Aspect()) // on the grid of pixels
		along /= complex(cmplx.Abs(along), 0)
		centre := complex(float64(i%columns)+0.5, float64(i/columns)+0.5)
		for k, corner := range []complex128{1 + 1i, -1 + 1i, -1 - 1i, 1 - 1i} {
			p := (centre + along*complex(0.48*share*real(corner), 0.055*imag(corner))) * complex(square, 0)
			if k == 0 {
				pen.MoveTo(float32(real(p)), float32(imag(p)))
			} else {
				pen.LineTo(float32(real(p)), float32(imag(p)))
			}
		}
		pen.ClosePath()
	}
	pen.Draw(out, out.Rect, image.NewUniform(rgb(0xffe020)), image.Point{})
	return out
}

// Histogram draws a summary's histogram in the map's colours, with its peaks marked.
func (o Orientations) Histogram(title string, s orientation.Summary) *Figure {
	f := New(title, "angle", "share of the length, % a degree")
	f.Width = 320
	p, first := f.Plot, 0
	if o.Signed {
		first = -89
	}
	curve := make(plotter.XYs, orientation.Bins)
	for i := range curve {
		x, bin := float64(first+i), (first+i+orientation.Bins)%orientation.Bins
		curve[i] = plotter.XY{X: x, Y: 100 * s.Histogram[bin]}
		p.Add(&plotter.Histogram{
			Bins:      []plotter.HistogramBin{{Min: x - 0.6, Max: x + 0.6, Weight: 100 * s.Histogram[bin]}},
			FillColor: Hue(float32(bin), 0.7, 0.92),
		})
	}
	p.Add(&plotter.Line{XYs: curve, LineStyle: vgdraw.LineStyle{Color: ink, Width: 0.8}})
	top := max(p.Y.Max, 1)
	marks := &plotter.Labels{}
	for i, peak := range s.Peaks {
		x := data.WrapAngle(peak.Angle-float64(first)) + float64(first)
		dashed := vgdraw.LineStyle{Color: ink, Width: 0.4, Dashes: []vg.Length{2, 2}}
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: x}, {X: x, Y: top}}, LineStyle: dashed})
		marks.XYs = append(marks.XYs, plotter.XY{X: x, Y: top * (1.05 + 0.07*float64(i%2))})
		angle := o.label(math.Round(10*peak.Angle) / 10)
		marks.Labels = append(marks.Labels, fmt.Sprintf("%s, %.0f%%", angle, 100*peak.Share))
		marks.TextStyle = append(marks.TextStyle, Text(tickSize))
	}
	p.Add(marks)
	var ticks gonum.ConstantTicks
	for x := first / 89 * 90; x <= first+orientation.Bins; x += 45 {
		ticks = append(ticks, gonum.Tick{Value: float64(x), Label: fmt.Sprint(x, "°")})
	}
	p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, ticks[0].Value, ticks[len(ticks)-1].Value
	p.Y.Min, p.Y.Max = 0, 1.17*top
	return f
}
