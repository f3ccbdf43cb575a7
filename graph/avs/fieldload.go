package avs

import (
	"bytes"
	_ "embed" // the built-in weights

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/modelfile"
)

//go:generate go run ../../cmd/train -config builtin-map.json -out ../../runs/builtin-map
//go:generate cp ../../runs/builtin-map/model.safetensors builtin-map.safetensors

//go:embed builtin-map.safetensors
var builtinField []byte

// FieldWeights returns the file of the built-in [Field].
func FieldWeights() (*graph.File, error) { return graph.Decode(Builtin, bytes.NewReader(builtinField)) }

// DefaultField returns a new copy of the built-in map model, which was trained on generated stimuli alone.
func DefaultField() *Field {
	f, err := FieldWeights()
	if err != nil {
		panic(err)
	}
	m, err := modelfile.Restore(f, FieldName, FieldDefaults(), NewField)
	if err != nil {
		panic(err)
	}
	return m
}

// LoadField reads an avs-map model from a file or a run folder.
func LoadField(path string) (*Field, error) { return load(path, FieldName, FieldDefaults(), NewField) }
