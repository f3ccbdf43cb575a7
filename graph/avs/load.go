package avs

import (
	"bytes"
	_ "embed" // the built-in weights

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/modelfile"
)

// Builtin is the name by which files and flags ask for the built-in detector.
const Builtin = "builtin"

//go:generate go run ../../cmd/train -config builtin.json -out ../../runs/builtin
//go:generate cp ../../runs/builtin/model.safetensors builtin.safetensors

//go:embed builtin.safetensors
var builtin []byte

// ReadWeights reads a model file, a run folder, or [Builtin].
func ReadWeights(path string) (*graph.File, error) {
	if path == Builtin {
		return graph.Decode(Builtin, bytes.NewReader(builtin))
	}
	return graph.ReadFile(path)
}

// Default returns a new copy of the built-in detector, which was trained on generated stimuli alone.
func Default() *Bank {
	m, err := Load(Builtin)
	if err != nil {
		panic(err)
	}
	return m
}

// Load reads an avs model.
func Load(path string) (*Bank, error) { return load(path, BankName, BankDefaults(), NewBank) }

func load[S any, M graph.Model](
	path, name string, defaults S, build func(S, []string, uint64) (M, error),
) (none M, err error) {
	f, err := ReadWeights(path)
	if err != nil {
		return none, err
	}
	return modelfile.Restore(f, name, defaults, build)
}
