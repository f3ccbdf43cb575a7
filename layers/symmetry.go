package layers

import (
	"math/bits"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Oriented features say how an image is oriented in a way that follows when it
// is turned or mirrored. S does not change. A is the contrast of 0 against 90
// degrees and B that of 45 against 135, so that (A, B) lies along (cos 2θ, sin 2θ):
// a quarter turn negates both, and a mirror negates B.
type Oriented struct{ S, A, B *G.Node }

// A Symmetry is one of the eight ways to turn and mirror a window.
type Symmetry struct {
	Turns  int // quarter turns anticlockwise, after any mirroring
	Mirror bool
}

// Symmetries lists them all.
func Symmetries() (all [8]Symmetry) {
	for i := range all {
		all[i] = Symmetry{i % 4, i >= 4}
	}
	return all
}

// Move returns the code of a window after the symmetry.
func (s Symmetry) Move(code uint8) uint8 {
	if s.Mirror { // top for bottom: neighbour i becomes -i
		code = bits.RotateLeft8(bits.Reverse8(code), 1)
	}
	return bits.RotateLeft8(code, 2*s.Turns)
}

// Signs returns the factors by which the symmetry multiplies S, A and B.
func (s Symmetry) Signs() [3]int {
	a := 1 - s.Turns%2*2
	if s.Mirror {
		return [3]int{1, a, -a}
	}
	return [3]int{1, a, a}
}

// Column gives each soma eight copies, turned and mirrored, as in a cortical
// column, and returns their mean response and its two contrasts. responses is
// [Codes, somas], and so is each result. The blank codes, 0 and 255, are silenced.
func Column(responses *G.Node) Oriented {
	var parts [3]*G.Node
	for part := range parts {
		mix := make([]float32, Codes*Codes)
		for _, s := range Symmetries() {
			for code := 1; code < Codes-1; code++ {
				mix[code*Codes+int(s.Move(uint8(code)))] += float32(s.Signs()[part]) / 8
			}
		}
		parts[part] = op.MatMul(op.Constant(responses.Graph(), mix, Codes, Codes), responses)
	}
	return Oriented{parts[0], parts[1], parts[2]}
}
