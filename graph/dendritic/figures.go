package dendritic

import (
	"fmt"
	"image"
	"slices"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph/view"
)

var _ view.Provider = (*Model)(nil)

// Views implements [view.Provider].
func (m *Model) Views() []view.View {
	return []view.View{view.Drawing("fields", m.Fields), {Name: "dendrites", Table: m.summary}}
}

// Fields draws the first 64 branches' receptive fields: how much each input, as it goes from 0 to 1,
// raises or lowers its synapse's output. With on-off cells, each branch has an ON and an OFF field.
func (m *Model) Fields() *plot.Figure {
	const mostBranches, columns = 64, 8
	side, scale := m.Settings.Window, plot.Scale{Low: -1, High: 1}
	kinds := []string{""}
	if m.Layer.Cells != nil {
		kinds = []string{" ON", " OFF"}
	}
	var captions []string
	var fields []image.Image
	for _, neuron := range m.Layer.Circuit("") {
		for b, gate := range neuron.Branches {
			each := len(gate) / len(kinds)
			for k := 0; k < len(kinds) && len(fields) < mostBranches*len(kinds); k++ {
				field := make([]float32, side*side)
				for i := k * each; i < (k+1)*each; i++ {
					at := neuron.Inputs[i].At.Add(image.Pt(side/2, side/2))
					field[at.Y*side+at.X] = gate[i].Swing(m.Settings.K)
				}
				captions = append(captions, fmt.Sprintf("%s b%d%s", neuron.Name, b, kinds[k]))
				fields = append(fields, plot.Heat(field, side, scale))
			}
		}
	}
	montage := plot.Row(plot.Montage(columns, captions, fields...), scale.Bar(100))
	return plot.Titled("Each synapse's output at an input of 1, less that at 0", montage)
}

// summary gives the learned thresholds, and the synapses that training has left.
func (m *Model) summary(view.Context) (*view.Table, error) {
	t := table.New("dendrites", "value")
	if cells := m.Layer.Cells; cells != nil {
		on, off := cells.Thresholds()
		t.Add("ON threshold (grey levels)", fmt.Sprintf("%.1f", 255*on))
		t.Add("OFF threshold (grey levels)", fmt.Sprintf("%.1f", 255*off))
	}
	synapse := m.Layer.Dendrite.Synapse
	t.Add("synapses", fmt.Sprint(len(synapse.W.Data())))
	if synapse.Removed != nil {
		left := slices.DeleteFunc(slices.Clone(synapse.Removed.Data()), func(mark float32) bool { return mark != 0 })
		t.Add("left after pruning", fmt.Sprint(len(left)))
	}
	return &view.Table{Table: t}, nil
}
