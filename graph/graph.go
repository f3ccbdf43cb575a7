// Package graph says what a model is, and builds, runs and saves one. The
// models themselves are in its subpackages.
package graph

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/layers"
)

// A Model is a fixed front end followed by a gorgonia graph. It is a plain
// value that owns its weights; a graph is built around them for each batch shape.
type Model interface {
	Spec() Spec
	Params() []*layers.Param
	// Encode runs the front end, appending to f. It may be called from many goroutines.
	Encode(img *data.Image, f *Features) error
	// Forward builds the graph from a batch's features to its outputs, a row an image.
	Forward(p *Pass) *G.Node
}

// Spec is what a model file holds beside the weights, and how to run the model.
type Spec struct {
	Name     string
	Classes  []string // none for a model that learns by its own rule, or under its own [Pass.Losses]
	Settings any      // the model's own struct
	Readout  Readout
	Loss     Loss // for [Logits]
	// Input points to the model's own. If it is nil, the model keeps no channel and no scale.
	Input *Input
	// New, if not nil, builds a model, with any weights, from Settings and Classes.
	// With it, [Save] can tell when a file would not give the model back.
	New func() (Model, error)
	// Shard is the number of images that one core takes through the graph at a
	// time. It is 0 where a whole batch must go together, as under batch norm.
	Shard int
	// PredictShard, if not 0, takes Shard's place outside training.
	PredictShard int
	// Recalibrate says that training changes the front end, which is then calibrated again.
	Recalibrate bool
}

// Features are one image after a model's front end.
type Features struct {
	Bytes  []uint8
	Floats []float32 // of one length for all images, unless the model reads a [Pass.Tail]
	Blank  bool      // the front end saw nothing, so there is no answer
	Target Target    // set by the training loop
}

// A Target is what training tells the graph about an image, through [Pass.Targets] and [Pass.Seeds].
type Target struct {
	Class int
	Angle float64
	Seed  float32
}

// Reset empties f and keeps its memory.
func (f *Features) Reset() { *f = Features{Bytes: f.Bytes[:0], Floats: f.Floats[:0]} }

// GrowBytes appends n zeros to Bytes and returns them.
func (f *Features) GrowBytes(n int) []uint8 {
	f.Bytes = append(f.Bytes, make([]uint8, n)...)
	return f.Bytes[len(f.Bytes)-n:]
}

// GrowFloats appends n zeros to Floats and returns them.
func (f *Features) GrowFloats(n int) []float32 {
	f.Floats = append(f.Floats, make([]float32, n)...)
	return f.Floats[len(f.Floats)-n:]
}

// CountParams returns the number of weights in params, without their statistics.
func CountParams(params []*layers.Param) (n int) {
	for _, p := range layers.Trainable(params) {
		n += len(p.Data())
	}
	return n
}
