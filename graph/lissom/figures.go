package lissom

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/view"
)

const mapSide = 170 // points

var _ view.Provider = (*Model)(nil)

// Views implements [view.Provider].
func (m *Model) Views() []view.View {
	drawing := func(name string, draw func(history) *plot.Figure) view.View {
		return view.Drawing(name, func() *plot.Figure {
			frames := m.development()
			return draw(history{Model: m, frames: frames, first: frames[0], last: frames[len(frames)-1]})
		})
	}
	return []view.View{
		drawing("orientation", history.orientation),
		drawing("columns", history.columns),
		drawing("fields", history.receptiveFields),
		drawing("links", history.links),
		drawing("dominance", history.dominance),
		drawing("spectrum", history.spectrum),
		drawing("development", history.development),
	}
}

// Figure draws the view that has this name. It is nil for another name, and for the dominance of one eye.
func (m *Model) Figure(name string) (f *plot.Figure) {
	for _, v := range m.Views() {
		if v.Name == name {
			f, _ = v.Figure(view.Context{})
		}
	}
	return f
}

// A history draws a model's development.
type history struct {
	*Model
	frames      []Frame
	first, last Frame
}

func (f Frame) title() string { return fmt.Sprint("step ", f.Step) }

// beforeAndAfter sets a picture of the first frame beside that of the last.
func (h history) beforeAndAfter(title string, picture func(*Map) image.Image, beside ...*plot.Figure) *plot.Figure {
	before := plot.Picture(h.first.title(), picture(h.first.Map), mapSide)
	after := plot.Picture(h.last.title(), picture(h.last.Map), mapSide)
	return plot.Titled(title, plot.Row(append([]*plot.Figure{before, after}, beside...)...))
}

func (h history) colours(m *Map) image.Image { return m.Colours(h.last.MeanSelectivity()) }

func (h history) orientation() *plot.Figure {
	key := plot.New("Units at each preference", "degrees", "%")
	for bin, share := range h.last.Histogram(bins) {
		angle := 180 * float64(bin) / bins
		key.Plot.Add(&plotter.Histogram{
			Bins:      []plotter.HistogramBin{{Min: angle - 7, Max: angle + 7, Weight: 100 * share}},
			FillColor: plot.Hue(float32(angle), 1, 0.95),
		})
	}
	key.Width, key.Height, key.Plot.Y.Min = 170, mapSide+15, 0
	return h.beforeAndAfter("Orientation preference as hue, selectivity as brightness", h.colours, key)
}

func (h history) columns() *plot.Figure {
	side := min(h.Side(), 36)
	title := fmt.Sprintf("The central %d × %[1]d units: black at 0°, white at 90°", side)
	return h.beforeAndAfter(title, func(m *Map) image.Image { return m.Centre(side).strokes() })
}

func (h history) dominance() *plot.Figure {
	if h.Eyes() == 1 {
		return nil
	}
	return h.beforeAndAfter("Ocular dominance: black for the left eye, white for the right", (*Map).Stripes)
}

// best is the unit with the highest score in the sheet's central half, whose fields are whole.
func (h history) best(score func(unit int) float32) int {
	side := h.Side()
	best := side/2*side + side/2
	for y := side / 4; y < side-side/4; y++ {
		for x := side / 4; x < side-side/4; x++ {
			if score(y*side+x) > score(best) {
				best = y*side + x
			}
		}
	}
	return best
}

// receptiveFields draws a mosaic, and under it units like those that the source shows.
func (h history) receptiveFields() *plot.Figure {
	var mosaics, examples []*plot.Figure
	for plane, name := range h.planes() {
		mosaics = append(mosaics, plot.Picture(name, h.mosaic(plane), 240))
	}
	m := h.last
	tunedTo := func(angle float64) int {
		return h.best(func(i int) float32 {
			return m.Selectivity[i] - float32(data.AngleError(float64(m.Preference[i]), angle))/200
		})
	}
	example := func(title string, unit int) {
		examples = append(examples, plot.Titled(title, plot.Montage(4, h.planes(), h.fields(unit)...)))
	}
	if h.Eyes() == 2 {
		example("Left-selective", h.best(func(i int) float32 { return -m.Dominance[i] }))
		example("Binocular", h.best(func(i int) float32 { return -m.Dominance[i] * m.Dominance[i] }))
	} else {
		for _, unit := range []int{tunedTo(90), tunedTo(142.5)} {
			example(fmt.Sprintf("%.1f°", m.Preference[unit]), unit)
		}
		example("Unselective", h.best(func(i int) float32 { return -m.Selectivity[i] }))
	}
	sheet := plot.Titled("Afferent weights across the sheet", plot.Grid(2, mosaics...))
	return plot.Column(sheet, plot.Row(examples...))
}

func (h history) links() *plot.Figure {
	m, unit := h.last, h.Side()/2*h.Side()+h.Side()/2
	title := fmt.Sprintf("over orientation: it prefers %.0f°", m.Preference[unit])
	panels := []*plot.Figure{plot.Picture(title, h.linksOver(m.Colours(0), unit, grey(0)), 220)}
	if h.Eyes() == 2 {
		title = fmt.Sprintf("over ocular dominance: its own is %.2f", m.Dominance[unit])
		panels = append(panels, plot.Picture(title, h.linksOver(m.Stripes(), unit, color.RGBA{255, 200, 0, 255}), 220))
	}
	return plot.Titled("The central unit's inhibitory links, by weight", plot.Row(panels...))
}

func (h history) spectrum() *plot.Figure {
	m := h.last.Centre(h.measured)
	s := m.Spectrum()
	rings, caption, reach := s.rings(), "no ring", s.Side/2-1
	if spacing := s.Spacing(); spacing > 0 {
		caption = fmt.Sprintf("spacing %.1f units, density %.2f", spacing, m.PinwheelDensity())
		reach = min(reach, int(3*float64(s.Side)/spacing))
	}
	var middle []float32
	for y := -reach; y <= reach; y++ {
		for _, power := range s.Power[(s.Side/2+y)*s.Side+s.Side/2-reach:][:2*reach+1] {
			middle = append(middle, float32(math.Sqrt(float64(power))))
		}
	}
	curve := plot.Series{Y: rings[:reach]}
	for k := range reach {
		curve.X = append(curve.X, float64(k*m.Side)/float64(s.Side))
	}
	profile := plot.Curves("Mean of each ring", "cycles a map", "power", curve)
	profile.Width, profile.Height = 170, mapSide+15
	return plot.Titled("Pinwheels, and the amplitude spectrum of the map", plot.Row(
		plot.Picture(fmt.Sprintf("%d pinwheels in %d × %[2]d units", len(m.Pinwheels()), m.Side), m.marked(), mapSide),
		plot.Picture(caption, plot.Heat(middle, 2*reach+1, plot.ScaleOf(middle)), mapSide), profile))
}

// development draws some frames over curves of them all. Its animation has every frame.
func (h history) development() *plot.Figure {
	const shown = 6
	var strip []*plot.Figure
	var film []image.Image
	var steps, selectivity, stability, monocular []float64
	for i, f := range h.frames {
		views := func(side vg.Length) (pictures []*plot.Figure) {
			pictures = append(pictures, plot.Picture(f.title(), h.colours(f.Map), side))
			if h.Eyes() == 2 {
				pictures = append(pictures, plot.Picture("ocular dominance", f.Stripes(), side))
			}
			return pictures
		}
		film = append(film, plot.Row(views(240)...))
		if i*(shown-1) >= len(strip)*(len(h.frames)-1) {
			strip = append(strip, plot.Column(views(82)...))
		}
		steps, selectivity = append(steps, float64(f.Step)), append(selectivity, f.MeanSelectivity())
		stability, monocular = append(stability, f.Similarity(h.last.Map)), append(monocular, f.Monocular())
	}
	curve := func(title, label string, y []float64) *plot.Figure {
		f := plot.Curves(title, "step", label, plot.Series{X: steps, Y: y})
		f.Width, f.Height = 172, 140
		return f
	}
	curves := []*plot.Figure{
		curve("Orientation selectivity", "mean", selectivity),
		curve("Stability of orientation", "similarity to the last map", stability),
	}
	if h.Eyes() == 2 {
		curves = append(curves, curve("Monocular units", "share", monocular))
	}
	f := plot.Column(plot.Row(strip...), plot.Row(curves...))
	f.Frames = film
	return f
}
