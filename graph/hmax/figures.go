package hmax

import (
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/layers"
)

const glyphSide vg.Length = 76

var _ view.Provider = (*Model)(nil)

// Views implements [view.Provider].
func (m *Model) Views() []view.View {
	probabilities := func(c view.Context) (*plot.Figure, error) { return view.Probabilities(m, c.Image) }
	return []view.View{
		view.Drawing("gabors", Gabors),
		{Name: "matches", Figure: m.drawMatches},
		{Name: "probabilities", Figure: probabilities},
	}
}

// Gabors draws the filters of S1 to scale, each with its own range of colour.
func Gabors() *plot.Figure {
	_, largest := layers.Gabor(layers.GaborSizes-1, 0)
	var pictures []*plot.Figure
	for angle := range layers.GaborAngles {
		for size := range layers.GaborSizes {
			filter, side := layers.Gabor(size, angle)
			framed := make([]float32, largest*largest)
			margin := (largest - side) / 2
			for y := range side {
				copy(framed[(margin+y)*largest+margin:], filter[y*side:][:side])
			}
			heat := plot.Heat(framed, largest, plot.ScaleOf(filter))
			pictures = append(pictures, plot.Picture(fmt.Sprintf("%d, %d°", side, 45*angle), heat, 32))
		}
	}
	return plot.Titled("S1: size in pixels, and angle", plot.Grid(layers.GaborSizes, pictures...))
}

// evidence is how far each prototype speaks for an object: the lesser of the amounts by which its responses
// to the image and to that object's views pass its mean response, in standard deviations.
func (m *Model) evidence(c2 []float32, object int) []float32 {
	owners := m.IT.Owners()
	evidence := make([]float32, len(c2))
	all, isOwn := make([]float64, len(owners)), make([]float64, len(owners))
	for j, response := range c2 {
		for i, owner := range owners {
			all[i] = float64(m.IT.Views.Data()[i*len(c2)+j])
			if owner == object {
				isOwn[i] = 1
			}
		}
		mean, variance := stat.PopMeanVariance(all, nil)
		lesser := min(float64(response), stat.Mean(all, isOwn))
		evidence[j] = float32((lesser - mean) / math.Sqrt(variance+leastVariance))
	}
	return evidence
}

// drawMatches draws, for each size, the prototypes that speak most for the model's
// answer, with their band and evidence, and where they matched.
func (m *Model) drawMatches(c view.Context) (*plot.Figure, error) {
	const best = 4
	stages, err := probe.Record(m, c.Image)
	if err != nil {
		return nil, err
	}
	retina, _ := stages.Find("retina")
	answer, _ := stages.Find(probe.Answer)
	probabilities, _ := answer.Floats()
	bands, _ := m.C1(c.Image)
	matches, c2 := m.Matches(bands), m.C2(bands)
	evidence := m.evidence(c2, view.Largest(probabilities, 1)[0])
	side := min(glyphSide*max(1, vg.Length(retina.Width)/vg.Length(retina.Height)), 200)

	var rows []*plot.Figure
	for i, s := range m.S2 {
		marked, first := paled(retina), i*s.Count()
		var glyphs []*plot.Figure
		for rank, j := range view.Largest(evidence[first:][:s.Count()], best) {
			at := matches[first+j]
			step := layers.BandStride(at.Band)
			patch := image.Rect(0, 0, (s.Side()+1)*step, (s.Side()+1)*step)
			corner := image.Pt(at.X-m.Settings.Margin, at.Y-m.Settings.Margin).Mul(step)
			drawFrame(marked, patch.Add(corner), plot.Colour(rank))
			caption := fmt.Sprintf("no. %d, band %d: %+.1f", j, at.Band, evidence[first+j])
			glyphs = append(glyphs, drawPrototype(caption, s, j, plot.Colour(rank)))
		}
		row := plot.Row(plot.Picture("", marked, side), plot.Row(glyphs...))
		rows = append(rows, plot.Titled(s.Prototypes.Path, row))
	}
	return plot.Column(rows...), nil
}

// paled draws the retina lightly, so that frames show on it.
func paled(retina probe.Stage) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, retina.Width, retina.Height))
	for i, v := range retina.Unit(0) {
		img.Set(i%retina.Width, i/retina.Width, color.Gray{uint8(80 + 175*min(v, 1))})
	}
	return img
}

func drawFrame(img *image.RGBA, r image.Rectangle, ink color.Color) {
	in := r.Inset(2)
	for _, edge := range []image.Rectangle{
		{r.Min, image.Pt(r.Max.X, in.Min.Y)}, {r.Min, image.Pt(in.Min.X, r.Max.Y)},
		{image.Pt(r.Min.X, in.Max.Y), r.Max}, {image.Pt(in.Max.X, r.Min.Y), r.Max},
	} {
		imagedraw.Draw(img, edge, image.NewUniform(ink), image.Point{}, imagedraw.Src)
	}
}

// drawPrototype draws each cell as a stroke at its angle, as long as it stands above the weakest at its place.
func drawPrototype(caption string, s layers.S2, j int, ink color.Color) *plot.Figure {
	const side, edge, angles = glyphSide, 5, layers.GaborAngles
	var cells []float32
	for i := j; i < len(s.Prototypes.Data()); i += s.Count() {
		cells = append(cells, s.Prototypes.Data()[i])
	}
	pitch, top := side/vg.Length(s.Side()), max(slices.Max(cells), 1e-6)
	stroke := draw.LineStyle{Color: color.Gray{0x22}, Width: pitch / 8}
	return plot.Drawing(side+2*edge, side+18, func(c draw.Canvas) {
		c.FillText(plot.Text(7.5), vg.Point{X: c.Center().X, Y: c.Max.Y - 6.5}, caption)
		corner := vg.Point{X: c.Min.X + edge, Y: c.Max.Y - 13}
		c.SetLineStyle(draw.LineStyle{Color: ink, Width: 1.2})
		c.Stroke(vg.Rectangle{Min: corner.Sub(vg.Point{Y: side}), Max: corner.Add(vg.Point{X: side})}.Path())
		for i, v := range cells {
			place := i / angles
			weakest := slices.Min(cells[place*angles:][:angles])
			length := min(1.3*(v-weakest)/top, 1)
			if length <= 0.1 {
				continue
			}
			x, y := vg.Length(place%s.Side())+0.5, vg.Length(place/s.Side())+0.5
			centre := corner.Add(vg.Point{X: x, Y: -y}.Scale(pitch))
			sin, cos := math.Sincos(math.Pi * float64(i%angles) / angles)
			half := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(pitch / 2 * vg.Length(length))
			c.StrokeLines(stroke, []vg.Point{centre.Sub(half), centre.Add(half)})
		}
	})
}
