package export

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/npy"
)

// metadata is that of a model file, with which [graph.ReadFile] can take the weights back.
type metadata struct {
	Format      string     `json:"format"`
	Version     int        `json:"version"`
	Model       string     `json:"model"`
	Settings    any        `json:"settings"`
	Classes     []string   `json:"classes"`
	Channel     int        `json:"channel,omitzero"`
	ChannelName string     `json:"channel_name,omitzero"`
	Scale       data.Scale `json:"scale,omitzero"`
	Mend        bool       `json:"mend"`
}

func metadataOf(m graph.Model) metadata {
	spec := m.Spec()
	d := metadata{
		Format: "striate", Version: graph.Version, Model: spec.Name, Settings: spec.Settings, Classes: spec.Classes,
	}
	if in := spec.Input; in != nil {
		d.Channel, d.ChannelName, d.Scale = in.Channel, in.ChannelName, in.Scale
		d.Mend = in.Mend
	}
	return d
}

func writeNPZ(w io.Writer, m graph.Model) error {
	text, err := json.Marshal(metadataOf(m))
	if err != nil {
		return err
	}
	var arrays []npy.Array
	for _, p := range m.Params() {
		arrays = append(arrays, npy.Array{Name: p.Path, Shape: p.Value.Shape(), Data: p.Data()})
	}
	return npy.WriteZip(w, append(arrays, npy.Array{Name: graph.MetadataArray, Text: string(text)}))
}

func writeJSON(w io.Writer, m graph.Model) error {
	type tensor struct {
		Shape []int     `json:"shape"`
		Data  []float32 `json:"data"`
	}
	tensors := map[string]tensor{}
	for _, p := range m.Params() {
		tensors[p.Path] = tensor{p.Value.Shape(), p.Data()}
	}
	return json.NewEncoder(w).Encode(struct {
		metadata
		Tensors map[string]tensor `json:"tensors"`
	}{metadataOf(m), tensors})
}

// writeCSV writes a row for each weight: its tensor, its index on each axis, and its value.
func writeCSV(w io.Writer, m graph.Model) error {
	rank := 0
	for _, p := range m.Params() {
		rank = max(rank, p.Value.Dims())
	}
	row := []string{"tensor"}
	for axis := range rank {
		row = append(row, "axis"+strconv.Itoa(axis))
	}
	row = append(row, "value")
	table := csv.NewWriter(w)
	_ = table.Write(row) // Error reports a failure
	for _, p := range m.Params() {
		clear(row)
		row[0] = cell.Text(p.Path)
		shape := p.Value.Shape()
		for i, v := range p.Data() {
			for axis, rest := len(shape)-1, i; axis >= 0; axis, rest = axis-1, rest/shape[axis] {
				row[1+axis] = strconv.Itoa(rest % shape[axis])
			}
			row[1+rank] = strconv.FormatFloat(float64(v), 'g', -1, 32)
			_ = table.Write(row)
		}
	}
	table.Flush()
	return table.Error()
}
