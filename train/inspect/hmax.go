package inspect

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
)

const glyphSide vg.Length = 76

// Gabors draws the filters of S1 to scale, each with its own range of colour.
func Gabors() *plot.Figure {
	_, largest := layers.Gabor(layers.GaborSizes-1, 0)
	var pictures []*plot.Figure
	for i := range layers.GaborAngles * layers.GaborSizes {
		filter, side := layers.Gabor(i%layers.GaborSizes, i/layers.GaborSizes)
		framed, margin := make([]float32, largest*largest), (largest-side)/2
		for y := range side {
			copy(framed[(margin+y)*largest+margin:], filter[y*side:][:side])
		}
		caption := fmt.Sprintf("%d, %d°", side, 45*(i/layers.GaborSizes))
		pictures = append(pictures, plot.Picture(caption, plot.Heat(framed, largest, plot.ScaleOf(filter)), 32))
	}
	return plot.Titled("S1: size in pixels, and angle", plot.Grid(layers.GaborSizes, pictures...))
}

// Probabilities draws a model's answer for an image, as a bar for each of the likeliest classes.
func Probabilities(m graph.Model, img *data.Image) (*plot.Figure, error) {
	answers, err := graph.Predict(m, img)
	if err != nil {
		return nil, err
	}
	var names []string
	var heights []float64
	for _, c := range slices.Sorted(slices.Values(largest(answers[0].Probabilities, mostBars))) {
		names, heights = append(names, m.Spec().Classes[c]), append(heights, float64(answers[0].Probabilities[c]))
	}
	bars := plot.Bars("", "probability", names, heights)
	bars.Height, bars.Plot.Y.Min, bars.Plot.Y.Max = 110, 0, 1
	return plot.Row(plot.Picture(cmp.Or(answers[0].Label, "no answer"), img, 90), bars), nil
}

// largest returns the indices of up to n values, the largest first.
func largest(values []float32, n int) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(n, len(order))]
}

// evidence is how far each prototype speaks for an object: the amounts by which
// its responses to the image and to that object's views pass its mean response, multiplied.
func evidence(top *layers.IT, c2 []float32, object int) []float32 {
	mean, own, owners := make([]float32, len(c2)), make([]float32, len(c2)), top.Owners()
	for i, v := range top.Views.Data() {
		if mean[i%len(c2)] += v / float32(len(owners)); owners[i/len(c2)] == object {
			own[i%len(c2)] += v / float32(top.Counts[object])
		}
	}
	for j, v := range c2 {
		own[j] = max(v-mean[j], 0) * (own[j] - mean[j])
	}
	return own
}

// Matches draws, for each size, the prototypes that speak most for a model's
// answer, with their band and response, and where they matched.
func Matches(m *hmax.Model, img *data.Image) (*plot.Figure, error) {
	const best = 4
	stages, err := probe.Record(m, img)
	if err != nil {
		return nil, err
	}
	retina, _ := stages.Find("retina")
	bands, _ := m.C1(img)
	matches, c2 := m.Matches(bands), m.C2(bands)
	answer, _ := stages.Find(probe.Answer)
	probabilities, _ := answer.Floats()
	weight := evidence(m.IT, c2, largest(probabilities, 1)[0])
	var rows []*plot.Figure
	for i, s := range m.S2 {
		marked, first := image.NewRGBA(image.Rect(0, 0, retina.Width, retina.Height)), i*s.Count()
		for k, v := range retina.Unit(0) {
			marked.Set(k%retina.Width, k/retina.Width, color.Gray{uint8(80 + 175*min(v, 1))}) // pale, so that the frames show
		}
		var glyphs []*plot.Figure
		for rank, j := range largest(weight[first:][:s.Count()], best) {
			at, step := matches[first+j], layers.BandStride(matches[first+j].Band)
			frame(marked, image.Rect(at.X*step, at.Y*step, (at.X+s.Side()+1)*step, (at.Y+s.Side()+1)*step), plot.Colour(rank))
			glyphs = append(glyphs, prototype(fmt.Sprintf("no. %d, band %d: %.2f", j, at.Band, c2[first+j]), s, j, plot.Colour(rank)))
		}
		rows = append(rows, plot.Titled(s.Prototypes.Path, plot.Row(plot.Picture("", marked, min(glyphSide*max(1, vg.Length(retina.Width)/vg.Length(retina.Height)), 200)), plot.Row(glyphs...))))
	}
	return plot.Column(rows...), nil
}

func frame(img *image.RGBA, r image.Rectangle, ink color.Color) {
	in := r.Inset(2)
	for _, edge := range []image.Rectangle{
		{r.Min, image.Pt(r.Max.X, in.Min.Y)}, {r.Min, image.Pt(in.Min.X, r.Max.Y)},
		{image.Pt(r.Min.X, in.Max.Y), r.Max}, {image.Pt(in.Max.X, r.Min.Y), r.Max},
	} {
		imagedraw.Draw(img, edge, image.NewUniform(ink), image.Point{}, imagedraw.Src)
	}
}

// prototype draws each cell as a stroke at its angle, as long as it stands above the weakest at its place.
func prototype(caption string, s layers.S2, j int, ink color.Color) *plot.Figure {
	const side, edge = glyphSide, 5
	var cells []float32
	for i := j; i < len(s.Prototypes.Data()); i += s.Count() {
		cells = append(cells, s.Prototypes.Data()[i])
	}
	pitch, top := side/vg.Length(s.Side()), max(slices.Max(cells), 1e-6)
	return plot.Drawing(side+2*edge, side+18, func(c draw.Canvas) {
		c.FillText(plot.Text(7.5), vg.Point{X: c.Center().X, Y: c.Max.Y - 6.5}, caption)
		corner := vg.Point{X: c.Min.X + edge, Y: c.Max.Y - 13}
		c.SetLineStyle(draw.LineStyle{Color: ink, Width: 1.2})
		c.Stroke(vg.Rectangle{Min: corner.Sub(vg.Point{Y: side}), Max: corner.Add(vg.Point{X: side})}.Path())
		for i, v := range cells {
			place, angle := i/layers.GaborAngles, math.Pi*float64(i%layers.GaborAngles)/layers.GaborAngles
			centre := corner.Add(vg.Point{X: vg.Length(place%s.Side()) + 0.5, Y: -vg.Length(place/s.Side()) - 0.5}.Scale(pitch))
			length := min(1.3*(v-slices.Min(cells[place*layers.GaborAngles:][:layers.GaborAngles]))/top, 1)
			if half := (vg.Point{X: vg.Length(math.Cos(angle)), Y: vg.Length(math.Sin(angle))}).Scale(pitch / 2 * vg.Length(length)); length > 0.1 {
				c.StrokeLines(draw.LineStyle{Color: color.Gray{0x22}, Width: pitch / 8}, []vg.Point{centre.Sub(half), centre.Add(half)})
			}
		}
	})
}
