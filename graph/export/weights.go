package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/npy"
)

// describe gives the metadata of m's model file as a JSON object, with which [graph.ReadFile] can take the weights
// back. The format comes first, as the file's signature.
func describe(m graph.Model, tensors map[string]jsonTensor) ([]byte, error) {
	f, err := graph.Pack(m)
	if err != nil {
		return nil, err
	}
	fields := map[string]any{}
	for key, value := range f.Metadata {
		if fields[key] = json.RawMessage(value); key == "model" || key == "channel_name" {
			fields[key] = value
		}
	}
	if delete(fields, "format"); tensors != nil {
		fields["tensors"] = tensors
	}
	object, err := json.Marshal(fields)
	return append([]byte(`{"format":"striate",`), bytes.TrimPrefix(object, []byte("{"))...), err
}

func writeNPZ(w io.Writer, m graph.Model) error {
	text, err := describe(m, nil)
	if err != nil {
		return err
	}
	var arrays []npy.Array
	for _, p := range m.Params() {
		arrays = append(arrays, npy.Array{Name: p.Path, Shape: p.Value.Shape(), Data: p.Data()})
	}
	return npy.WriteZip(w, append(arrays, npy.Array{Name: graph.MetadataArray, Text: string(text)}))
}

type jsonTensor struct {
	Shape []int     `json:"shape"`
	Data  []float32 `json:"data"`
}

func writeJSON(w io.Writer, m graph.Model) error {
	tensors := map[string]jsonTensor{}
	for _, p := range m.Params() {
		tensors[p.Path] = jsonTensor{p.Value.Shape(), p.Data()}
	}
	text, err := describe(m, tensors)
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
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
