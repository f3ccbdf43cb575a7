package kernel

import "math"

// A Branch is a dendrite's product of sigmoid synapses, at each of a run of places j:
//
//	z[j] = product over synapses of sigmoid(slope x[at + j] + bias)
//
// It is computed as 1 / product(1 + exp(-u)), which takes one division and not one a synapse.
type Branch struct {
	synapses             []synapse
	lastAt               int
	mostScale, mostShift float32 // the largest |scale| and |shift|
}

// The assembly knows the layout of a synapse.
type synapse struct {
	at           int32
	slope        float32
	scale, shift float32 // exp(-u) is quartic(f) 2ⁿ, where n + f = scale x + shift
}

// BranchStep is what the length of a run must be a multiple of.
const BranchStep = 16

// Add gives the branch another synapse.
func (b *Branch) Add(at int, slope, bias float32) {
	s := synapse{at: int32(at), slope: slope, scale: -math.Log2E * slope, shift: -math.Log2E*bias - quarticLog2}
	b.synapses, b.lastAt = append(b.synapses, s), max(b.lastAt, at)
	b.mostScale = max(b.mostScale, s.scale, -s.scale)
	b.mostShift = max(b.mostShift, s.shift, -s.shift)
}

// Reset removes the synapses, and keeps their memory.
func (b *Branch) Reset() { *b = Branch{synapses: b.synapses[:0]} }

// quartic is 2^(f + quarticLog2) for |f| <= 1/2, to 3 parts in a million. It is the minimax
// polynomial of 2^f divided by its first coefficient, which saves a multiplication.
func quartic(f float32) float32 {
	return (((f+5.84297459)*f+25.1039589)*f+72.4257495)*f + 104.492016
}

const (
	quarticLog2  = 6.707249974
	mostExponent = 126 // of a float32, either way
)

// reciprocal is 1 / sigmoid(u), or 1 + exp(-u). It may be infinite.
func (s *synapse) reciprocal(x float32) float32 {
	t := s.scale*x + s.shift
	if t > mostExponent {
		t = mostExponent
	} else if t < -mostExponent {
		t = -mostExponent
	}
	biased := int32(t + 127.5) // n, rounded, as a float32's exponent holds it
	return 1 + quartic(t-float32(biased-127))*math.Float32frombits(uint32(biased)<<23)
}

// clamps reports whether an input as large as reach could take an exponent out of range.
func (b *Branch) clamps(reach float32) int {
	return flag(!(b.mostScale*reach+b.mostShift < mostExponent))
}

// Product fills z. No element of x is larger than reach, either way.
func (b *Branch) Product(z, x []float32, reach float32) {
	if n := len(z); hasSIMD() && len(b.synapses) > 0 {
		widest(branchProductSIMD, branchProductAVX512)(
			&z[0], at(x, 0, b.lastAt+n), &b.synapses[0].at, len(b.synapses), n, b.clamps(reach))
		return
	}
	for j := range z {
		z[j] = 1
	}
	for _, s := range b.synapses {
		for j, input := range x[s.at:][:len(z)] {
			z[j] *= s.reciprocal(input)
		}
	}
	for j := range z {
		z[j] = 1 / z[j]
	}
}

// Gradient takes g, the gradient of log z, and adds that of x to dx. For each synapse, sums has
// [Lanes] floats that add up to the gradient of its slope, then as many for its bias. It adds to them.
// The scratch is as long as g.
func (b *Branch) Gradient(sums, dx, x, g, scratch []float32, reach float32) {
	n, lanes := len(g), Lanes()
	if hasSIMD() && len(b.synapses) > 0 {
		widest(branchGradientSIMD, branchGradientAVX512)(
			at(sums, 0, 2*lanes*len(b.synapses)), at(dx, 0, b.lastAt+n), at(x, 0, b.lastAt+n), &g[0],
			at(scratch, 0, n), &b.synapses[0].at, len(b.synapses), n, b.clamps(reach))
		return
	}
	for i, s := range b.synapses {
		var dSlope, dBias float32
		dInput := dx[s.at:][:n]
		for j, input := range x[s.at:][:n] {
			du := g[j] - g[j]/s.reciprocal(input) // the slope of log sigmoid is 1 - sigmoid
			dSlope += du * input
			dBias += du
			dInput[j] += du * s.slope
		}
		sums[2*i*lanes] += dSlope
		sums[(2*i+1)*lanes] += dBias
	}
}
