package avs

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A map runs the dendrites at a ladder of thresholds. It spans every contrast,
// since one part of an image may be far fainter than another. Rows take turns
// among staggered ladders, so that a window averages out their steps.
const (
	rungs   = 14
	ladders = 4
)

type ladder struct {
	thresholds []uint8
	// weights are such that those of the thresholds that a difference exceeds sum to about its square.
	weights []float64
	table   []float32 // [rungs, 256, 4]: each code's part in a window's A, B and energy
}

func newLadder(stagger float64) (l ladder) {
	threshold := func(rung int) float64 { return math.Floor(1.6 * (math.Pow(1.39, float64(rung)+stagger) - 1)) }
	below := 0.0
	for rung := range rungs {
		typical := (threshold(rung) + 1 + threshold(rung+1)) / 2
		l.thresholds, l.weights = append(l.thresholds, uint8(threshold(rung))), append(l.weights, typical*typical-below)
		below = typical * typical
	}
	return l
}

// unlike is a code's share in a window's energy. A diagonal's difference is the
// larger by root 2, so the eight squares of a ramp of slope 1 sum to 6.
func unlike(code int) float64 { return float64(8-bits.OnesCount8(uint8(code))) / 6 }

// ladders returns the ladders with their tables. A and B are a population vector: weighted sums of the
// responses of the somas and of the on-off cells themselves, with the weights
// that best give the angles of small patches of gratings.
func (m *Bank) ladders() ([]ladder, error) {
	g := G.NewGraph()
	dendrites, cells := m.Responses(g), layers.Column(op.Input(g, "onoff", ringInputs()))
	parts := G.Nodes{op.Concat(dendrites.A, op.Columns(cells.A, 0, 1)), op.Concat(dendrites.B, op.Columns(cells.B, 1, 2))}
	machine, err := op.Compile(parts, nil)
	if err != nil {
		return nil, err
	}
	all := make([]ladder, ladders)
	for i, stagger := range [ladders]float64{0, 0.5, 0.25, 0.75} {
		all[i] = newLadder(stagger)
		all[i].table = make([]float32, rungs*layers.Codes*4)
	}
	counts, targets := gratingPatches(all)
	for part, node := range parts {
		somas := mat.NewDense(layers.Codes, node.Shape()[1], nil)
		for i, v := range machine.Floats(node) {
			somas.RawMatrix().Data[i] = float64(v)
		}
		var pooled, normal mat.Dense
		var moment, weights, response mat.VecDense
		pooled.Mul(counts, somas)
		normal.Mul(pooled.T(), &pooled)
		for i, ridge := 0, 3e-3*mat.Trace(&normal)+1e-12; i < node.Shape()[1]; i++ {
			normal.Set(i, i, normal.At(i, i)+ridge)
		}
		moment.MulVec(pooled.T(), targets.ColView(part))
		if err := weights.SolveVec(&normal, &moment); err != nil {
			return nil, err
		}
		response.MulVec(somas, &weights)
		for _, l := range all {
			for i := range rungs * layers.Codes {
				weight, code := l.weights[i/layers.Codes], i%layers.Codes
				l.table[4*i+part], l.table[4*i+2] = float32(weight*response.AtVec(code)), float32(weight*unlike(code))
			}
		}
	}
	return all, nil
}

// gratingPatches returns each patch's codes, weighted over the rungs and scaled
// to an energy of 1, and the cosine and sine of its doubled angle.
func gratingPatches(all []ladder) (counts, targets *mat.Dense) {
	const patches, side = 240, 13
	counts, targets = mat.NewDense(patches, layers.Codes, nil), mat.NewDense(patches, 2, nil)
	r := rand.New(rand.NewPCG(1, 1))
	var scanner retina.Scanner
	patch := data.NewImage(side, side, 1)
	for p := range patches {
		angle := math.Pi * (float64(p) + 0.5) / patches
		sin, cos := math.Sincos(angle)
		k, phase, amplitude := 2*math.Pi/(5*math.Pow(6, r.Float64())), 2*math.Pi*r.Float64(), 40+80*r.Float64()
		for i := range patch.Pix {
			patch.Pix[i] = uint8(128 + amplitude*math.Sin(phase+k*(float64(i%side)*sin+float64(i/side)*cos)))
		}
		run := retina.Strip{Windows: scanner.Smoothed(patch, 3, side-3, retina.Stretch{Gain: 1})}
		row, energy := counts.RawRowView(p), 0.0
		for _, l := range all {
			for i, code := range scanner.Codes(run, l.thresholds...) {
				if i%run.N%side < side-6 {
					row[code] += l.weights[i/run.N]
				}
			}
		}
		for code, n := range row {
			energy += n * unlike(code)
		}
		floats.Scale(1/energy, row)
		targets.SetRow(p, []float64{math.Cos(2 * angle), math.Sin(2 * angle)})
	}
	return counts, targets
}
