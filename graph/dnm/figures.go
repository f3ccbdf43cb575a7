package dnm

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/internal/cell"
)

const readingOrder = "the first rule that holds gives the class"

// Views implements [view.Provider]. A model of tables has no responses to images.
func (m *Model) Views() []view.View {
	rules := view.Drawing("rules", func() *plot.Figure { return m.Rules().Figure() })
	rules.Table = m.describeRules
	return []view.View{rules, {Name: "tuning"}, {Name: "responses"}}
}

// describeRules gives the rules, and their accuracy if there are rows to measure it on.
func (m *Model) describeRules(c view.Context) (*view.Table, error) {
	rules := m.Rules()
	t := &view.Table{Caption: readingOrder, Table: rules.Table(), JSON: map[string]any{"rules": rules}}
	rows, source, err := c.Test()
	if err != nil || rows == nil {
		return t, err
	}
	measures, err := m.Score(rows)
	if err != nil {
		return t, err
	}
	accuracy := measures["rule_accuracy"]
	t.Caption += fmt.Sprintf("; right on %.2f%% of %d rows: %s", 100*accuracy, rows.Len(), source)
	t.JSON["rule_accuracy"], t.JSON["measured_on"] = accuracy, source
	return t, nil
}

// Table has a row for each rule.
func (rules Rules) Table() *table.Table {
	t := table.New("class", "when")
	for _, r := range rules {
		t.Add(r.Class, r.Condition())
	}
	return t
}

// The drawing's measures, in points.
const (
	branchPitch vg.Length = 26
	labelGap    vg.Length = 12
	fork        vg.Length = 30 // from the soma's centre to where its branches run level
	somaRadius  vg.Length = 7
)

// Figure draws each class's neuron as it is pruned, with a branch for each rule and a synapse for each comparison.
func (rules Rules) Figure() *plot.Figure {
	var names vg.Length
	for _, r := range rules {
		names = max(names, label().Width(cell.Printable(r.Class)))
	}
	var neurons []*plot.Figure
	for len(rules) > 0 {
		n := 1
		for n < len(rules) && rules[n].Class == rules[0].Class {
			n++
		}
		neurons, rules = append(neurons, drawNeuron(rules[:n], names+labelGap+somaRadius+4)), rules[n:]
	}
	const title = "From the top, the first branch whose synapses all pass gives the class"
	return plot.Titled(title, plot.Column(neurons...))
}

func label() text.Style {
	style := plot.Text(8)
	style.XAlign = draw.XLeft
	return style
}

// labels returns the text over each of a branch's synapses.
func (r Rule) labels() (labels []string) {
	for _, c := range r.When {
		labels = append(labels, cell.Printable(c.String()))
	}
	if labels == nil {
		return []string{r.Condition()}
	}
	return labels
}

// length is that of a branch which has room for its labels, side by side.
func (r Rule) length() (length vg.Length) {
	for _, s := range r.labels() {
		length += label().Width(s) + labelGap
	}
	return length
}

// drawNeuron draws the rules of one class, with the soma so far from the left.
func drawNeuron(rules Rules, somaX vg.Length) *plot.Figure {
	longest := slices.MaxFunc(rules, func(a, b Rule) int { return int(a.length() - b.length()) })
	height := branchPitch * vg.Length(len(rules))
	return plot.Drawing(somaX+fork+longest.length()+labelGap, height+10, func(c draw.Canvas) {
		line := draw.LineStyle{Color: color.Gray{0x22}, Width: 1.1}
		top := c.Max.Y - 7
		soma := vg.Point{X: c.Min.X + somaX, Y: top - height/2}
		for b, r := range rules {
			at := vg.Point{X: soma.X + fork, Y: top - branchPitch*(vg.Length(b)+0.5)}
			var branch vg.Path
			branch.Move(soma)
			branch.CubeTo(vg.Point{X: at.X - 10, Y: soma.Y}, vg.Point{X: at.X - 20, Y: at.Y}, at)
			branch.Line(at.Add(vg.Point{X: r.length() - labelGap}))
			c.SetLineStyle(line)
			c.Stroke(branch)
			for i, s := range r.labels() {
				width := label().Width(s)
				c.FillText(label(), at.Add(vg.Point{Y: 10}), s)
				if i < len(r.When) {
					c.DrawGlyphNoClip(synapseGlyph(r.When[i]), at.Add(vg.Point{X: width / 2}))
				}
				at.X += width + labelGap
			}
		}
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: line.Color, Radius: somaRadius, Shape: draw.CircleGlyph{}}, soma)
		name := label()
		name.XAlign = draw.XRight
		c.FillText(name, soma.Sub(vg.Point{X: somaRadius + 4}), cell.Printable(rules[0].Class))
	})
}

// synapseGlyph is a disc for an excitatory synapse and a square for an inhibitory one, as in the other drawings.
func synapseGlyph(c Comparison) draw.GlyphStyle {
	if c.Above {
		return draw.GlyphStyle{Color: plot.Colour(1), Radius: 3.5, Shape: draw.CircleGlyph{}}
	}
	return draw.GlyphStyle{Color: plot.Colour(0), Radius: 4, Shape: draw.BoxGlyph{}}
}
