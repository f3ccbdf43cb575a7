package inspect

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/layers"
)

// The drawing's measures, in points.
const (
	inputPitch  vg.Length = 18
	branchPitch vg.Length = 17
	somaRoom    vg.Length = 62 // from the last input to the end of the axon
	indent      vg.Length = 20
)

var (
	ink  = color.Gray{0x22}
	pale = color.Gray{0xdd}
)

// Dendrite draws each neuron as trained and after pruning, and beside each
// surviving branch its window and its formula.
func Dendrite(neurons []layers.Neuron) *plot.Figure {
	var before, after, logic []*plot.Figure
	for i, n := range neurons {
		if i == 0 {
			before = append(before, inputNames(n))
			after = append(after, inputNames(n))
			logic = append(logic, inputNames(layers.Neuron{}))
		}
		before = append(before, drawNeuron(n, false))
		after = append(after, drawNeuron(n, true))
		logic = append(logic, drawTerms(n))
	}
	return plot.Column(plot.Row(
		plot.Titled("As trained", plot.Column(before...)),
		plot.Titled("After pruning", plot.Column(after...)),
		plot.Titled("As logic", plot.Column(logic...)),
	), stateKey())
}

func inputX(c draw.Canvas, i int) vg.Length  { return c.Min.X + indent + inputPitch*vg.Length(i) }
func branchY(c draw.Canvas, b int) vg.Length { return c.Max.Y - 3 - branchPitch*(vg.Length(b)+0.5) }
func heightOf(n layers.Neuron) vg.Length     { return branchPitch*vg.Length(max(len(n.Branches), 2)) + 8 }

func inputNames(n layers.Neuron) *plot.Figure {
	return plot.Drawing(1, 16, func(c draw.Canvas) {
		for i, in := range n.Inputs {
			c.FillText(plot.Text(7), vg.Point{X: inputX(c, i), Y: c.Min.Y + 6}, in.Name)
		}
	})
}

func drawNeuron(n layers.Neuron, pruned bool) *plot.Figure {
	return plot.Drawing(indent+inputPitch*vg.Length(len(n.Inputs)-1)+somaRoom, heightOf(n), func(c draw.Canvas) {
		end := inputX(c, len(n.Inputs)-1) + 9
		soma := vg.Point{X: end + 28, Y: (branchY(c, 0) + branchY(c, len(n.Branches)-1)) / 2}
		for i := range n.Inputs {
			c.StrokeLine2(draw.LineStyle{Color: pale, Width: 0.5}, inputX(c, i), c.Min.Y, inputX(c, i), c.Max.Y)
		}
		for b, gate := range n.Branches {
			if pruned && gate.Pruned() {
				continue
			}
			y := branchY(c, b)
			var branch vg.Path
			branch.Move(vg.Point{X: inputX(c, 0) - 9, Y: y})
			branch.Line(vg.Point{X: end, Y: y})
			branch.CubeTo(vg.Point{X: end + 10, Y: y}, vg.Point{X: end + 8, Y: soma.Y},
				vg.Point{X: end + 18, Y: soma.Y})
			c.SetLineStyle(draw.LineStyle{Color: ink, Width: 1.1})
			c.Stroke(branch)
			for i, contact := range gate {
				if !pruned || contact.State() != layers.Constant1 {
					drawSynapse(c, vg.Point{X: inputX(c, i), Y: y}, contact.State())
				}
			}
		}
		c.StrokeLine2(draw.LineStyle{Color: ink, Width: 1.1}, soma.X, soma.Y, soma.X+19, soma.Y)
		outline(c, disc(soma, 11), color.RGBA{0xfb, 0xf0, 0xd0, 255}, ink)
		c.FillText(plot.Text(7.5), soma, n.Name)
	})
}

func stateColour(s layers.State) color.Color {
	if s == layers.Excitatory {
		return plot.Colour(1)
	}
	return plot.Colour(0)
}

// drawSynapse gives each state its own shape, so that the figure survives printing in grey.
func drawSynapse(c draw.Canvas, at vg.Point, s layers.State) {
	digit := plot.Text(6.5)
	switch s {
	case layers.Excitatory:
		outline(c, disc(at, 4.5), stateColour(s), stateColour(s))
	case layers.Inhibitory:
		outline(c, square(at, 4), stateColour(s), stateColour(s))
	case layers.Constant1:
		outline(c, disc(at, 4.5), color.White, color.Gray{0x88})
		c.FillText(digit, at, "1")
	case layers.Constant0:
		digit.Color = color.White
		outline(c, disc(at, 4.5), color.Gray{0x44}, ink)
		c.FillText(digit, at, "0")
	}
}

// drawTerms draws each surviving branch's window, with its synapses in their places, and its formula.
func drawTerms(n layers.Neuron) *plot.Figure {
	const cell = 4.6
	text, width := plot.Text(7.5), vg.Length(0)
	text.XAlign = draw.XLeft
	// Capitals would run together with the inputs' names.
	term := func(g layers.Gate) string {
		return strings.NewReplacer(" AND ", " and ", "NOT ", "not ").Replace(n.Term(g))
	}
	for _, gate := range n.Branches {
		width = max(width, text.Width("or "+term(gate)))
	}
	window := vg.Length(0) // inputs that have no places have none
	if slices.ContainsFunc(n.Inputs, func(in layers.Input) bool { return in.At != image.Point{} }) {
		window = 19
	}
	return plot.Drawing(window+width+9, heightOf(n), func(c draw.Canvas) {
		or := ""
		for b, gate := range n.Branches {
			if gate.Pruned() {
				continue
			}
			centre := vg.Point{X: c.Min.X + 11, Y: branchY(c, b)}
			for i := 0; window > 0 && i < len(n.Inputs); i++ {
				in, fill := n.Inputs[i], color.Color(color.White)
				if s := gate[i].State(); s != layers.Constant1 {
					fill = stateColour(s)
				}
				at := centre.Add(vg.Point{X: cell * vg.Length(in.At.X), Y: -cell * vg.Length(in.At.Y)})
				outline(c, square(at, cell/2), fill, color.Gray{0x99})
			}
			c.FillText(text, centre.Add(vg.Point{X: window - 7}), or+term(gate))
			or = "or "
		}
	})
}

func stateKey() *plot.Figure {
	text := plot.Text(7.5)
	text.XAlign = draw.XLeft
	return plot.Drawing(275, 22, func(c draw.Canvas) {
		for i, s := range []layers.State{layers.Excitatory, layers.Inhibitory, layers.Constant1, layers.Constant0} {
			at := vg.Point{X: c.Min.X + indent + 66*vg.Length(i), Y: c.Center().Y}
			drawSynapse(c, at, s)
			c.FillText(text, at.Add(vg.Point{X: 8}), string(s))
		}
	})
}

func outline(c draw.Canvas, shape vg.Path, fill, edge color.Color) {
	c.SetColor(fill)
	c.Fill(shape)
	c.SetLineStyle(draw.LineStyle{Color: edge, Width: 0.5})
	c.Stroke(shape)
}

func disc(centre vg.Point, radius vg.Length) (p vg.Path) {
	p.Move(centre.Add(vg.Point{X: radius}))
	p.Arc(centre, radius, 0, 2*math.Pi)
	p.Close()
	return p
}

func square(centre vg.Point, half vg.Length) vg.Path {
	corner := vg.Point{X: half, Y: half}
	return vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)}.Path()
}
