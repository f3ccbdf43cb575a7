package avs

import (
	"bytes"
	"embed"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/modelfile"
)

// Builtin is the name by which files and flags ask for the built-in detector.
const Builtin = "builtin"

//go:generate go run ../../cmd/train -config builtin.json -out ../../runs/builtin
//go:generate cp ../../runs/builtin/model.safetensors builtin.safetensors
//go:generate go run ../../cmd/train -config builtin-map.json -out ../../runs/builtin-map
//go:generate cp ../../runs/builtin-map/model.safetensors builtin-map.safetensors
//go:generate go run ../../cmd/train -config builtin-bank.json -out ../../runs/builtin-bank
//go:generate cp ../../runs/builtin-bank/model.safetensors builtin-bank.safetensors

//go:embed builtin*.safetensors
var builtins embed.FS

func readBuiltin(file string) (*graph.File, error) {
	contents, err := builtins.ReadFile(file + ".safetensors")
	if err != nil {
		return nil, err
	}
	return graph.Decode(Builtin, bytes.NewReader(contents))
}

// Weights returns the file of the built-in [Detector]. Like the next two, it learned from generated stimuli alone.
func Weights() (*graph.File, error) { return readBuiltin("builtin") }

// FieldWeights returns the file of the built-in [Field].
func FieldWeights() (*graph.File, error) { return readBuiltin("builtin-map") }

// BankWeights returns the file of the built-in [Bank].
func BankWeights() (*graph.File, error) { return readBuiltin("builtin-bank") }

// Default returns a new copy of the built-in detector.
func Default() *Detector { return must(Load(Builtin)) }

// DefaultField returns a new copy of the built-in map model.
func DefaultField() *Field {
	return must(modelfile.Restore(must(FieldWeights()), FieldName, FieldDefaults(), NewField))
}

// must is for what is compiled in.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Load reads an avs model from a file, a run folder or [Builtin]. Package recipes loads a model of any name.
func Load(path string) (*Detector, error) { return load(path, Name, Defaults(), New) }

// LoadField reads an avs-map model.
func LoadField(path string) (*Field, error) { return load(path, FieldName, FieldDefaults(), NewField) }

func load[S any, M graph.Model](
	path, name string, defaults S, build func(S, []string, uint64) (M, error),
) (none M, err error) {
	var f *graph.File
	if path == Builtin {
		f, err = Weights()
	} else {
		f, err = graph.ReadFile(path)
	}
	if err != nil {
		return none, err
	}
	return modelfile.Restore(f, name, defaults, build)
}
