package layers

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// TiedConv is a [Conv] that follows turns and mirrors: when its input is turned, so is its output, and the channels
// of each change places as their [Action] says. It has about an eighth of a Conv's weights.
type TiedConv struct {
	Window     Window
	W, B       *Param // the free weights and biases
	Activation Activation

	weights, biases []int32 // which of those each one of a Conv's is
	inputs          int
}

// NewTiedConv returns a layer with He's uniform weights times a gain, and a bias of 0.
func NewTiedConv(path string, r *rand.Rand, in, out Action, window Window, gain float64) *TiedConv {
	taps := window.Size * window.Size
	byOutput, free := Tie(out, Taps(window.Size), in)
	weights := make([]int32, len(byOutput))
	for output, fanIn := 0, taps*in.Len(); output < out.Len(); output++ {
		for i, w := range byOutput[output*fanIn:][:fanIn] {
			weights[i*out.Len()+output] = w
		}
	}
	biases, sets := Tie(out)
	shape := []int{free}
	switch { // Each set of outputs that change places has its own weights, and optimizers such as SOAP use the shape.
	case free == sets*taps*in.Len():
		shape = []int{sets, taps, in.Len()}
	case free%sets == 0:
		shape = []int{sets, free / sets}
	}
	limit := gain * math.Sqrt(6/float64(taps*in.Len()))
	return &TiedConv{
		Window: window, W: NewParam(path+"/w", r, float32(limit), shape...), B: NewParam(path+"/b", r, 0, sets),
		weights: weights, biases: biases, inputs: in.Len(),
	}
}

// Params returns the weights and the biases.
func (c *TiedConv) Params() []*Param { return []*Param{c.W, c.B} }

// Apply maps [images, rows, columns, inputs] to [images, rows', columns', outputs]. The residual, of the output's
// shape or nil, is added before the activation.
func (c *TiedConv) Apply(x, residual *G.Node) *G.Node {
	g, side, outputs := x.Graph(), c.Window.Size, len(c.biases)
	w := op.Take(c.W.Node(g), c.weights, side, side, c.inputs, outputs)
	finish := op.Finish{Bias: op.Take(c.B.Node(g), c.biases, outputs), Residual: residual, Act: c.Activation}
	return op.Conv(x, w, c.Window.filtering(1), finish)
}
