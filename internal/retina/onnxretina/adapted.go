package onnxretina

import (
	"math"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers/op/onnx"
)

// A Sight is a [retina.Sight] of each of M planes.
type Sight struct {
	Codes    onnx.Value // Uint8, [M, thresholds x ON and OFF, height, width]
	Contrast onnx.Value // [M, 1, height/2, width/2]
}

// Look is [retina.Adapted.Look] for whole frames, [M, 1, height, width], in which NaN is unknown.
// The cells have hard thresholds, so every float is rounded as it is there.
func Look(level onnx.Value, thresholds []float32) (sights [retina.Octaves]Sight) {
	for octave := range sights {
		if octave > 0 {
			level = halve(smooth(level))
		}
		contrast := rootContrast(level).Square()
		sights[octave] = Sight{signedCodes(level, contrast.Doubled(), thresholds), contrast}
	}
	return sights
}

// Reduced is [retina.Adapted.Reduced] for such frames.
func Reduced(level onnx.Value) onnx.Value {
	p := halve(smooth(level))
	for range retina.ReductionBlurs {
		p = blockSum(blockSum(bordered(p), 1).Mul(0.25), 1).Mul(0.25)
	}
	p = halve(p)
	return rootContrast(p).Doubled().Lt(halve(rootContrast(level)).Mul(retina.LeastKept)).Where(math.NaN(), p)
}

func rootContrast(level onnx.Value) onnx.Value {
	p := halve(smooth(halve(blockMean(blockContrast(bordered(level)), 1))))
	for range retina.Surround {
		p = smooth(p)
	}
	return smooth(p.Doubled())
}

// signedCodes is [kernel.SignedCodes].
func signedCodes(level, contrast onnx.Value, thresholds []float32) onnx.Value {
	padded := bordered(level)
	var neighbours, codes []onnx.Value
	for _, n := range kernel.Ring {
		neighbours = append(neighbours, inset(padded, n[0]+1, n[1]+1, 2))
	}
	differences := onnx.Concat(1, neighbours...).Sub(level)
	noise := level.Abs().Mul(kernel.RoundingNoise)
	bits := onnx.Const(level.Graph(), onnx.Float, []int{1, 2, 4, 8, 16, 32, 64, 128}, 1, len(kernel.Ring), 1, 1)
	for _, threshold := range thresholds {
		limit := contrast.Mul(threshold).Add(noise)
		for _, firing := range []onnx.Value{differences.Gt(limit), differences.Lt(limit.Mul(-1))} {
			codes = append(codes, firing.Cast(onnx.Float).Op("Conv", bits).Cast(onnx.Uint8))
		}
	}
	return onnx.Concat(1, codes...)
}

func bordered(p onnx.Value) onnx.Value { return p.Op("Pad", []int{0, 0, 1, 1, 0, 0, 1, 1}, math.NaN()) }

// inset is the pixel at (x, y) in each window that reaches so far right and down.
func inset(p onnx.Value, x, y, reach int) onnx.Value {
	ends := []int{y - reach, x - reach}
	for i, end := range ends {
		if end == 0 {
			ends[i] = math.MaxInt32
		}
	}
	return p.Op("Slice", []int{y, x}, ends, []int{2, 3})
}

// blockSum adds the diagonals of each 2x2 block apart, and then the two.
func blockSum(p onnx.Value, step int) onnx.Value {
	diagonals := onnx.Const(p.Graph(), onnx.Float, []int{1, 0, 0, 1, 0, 1, 1, 0}, 2, 1, 2, 2)
	return p.Op("Conv", diagonals, onnx.Attr("strides", []int{step, step})).Op("ReduceSum", []int{1})
}

// blockContrast is [kernel.BlockContrast].
func blockContrast(p onnx.Value) onnx.Value {
	a, b, c, d := inset(p, 0, 0, 1), inset(p, 1, 0, 1), inset(p, 0, 1, 1), inset(p, 1, 1, 1)
	return a.Sub(d).Abs().Add(b.Sub(c).Abs()).Op("Sqrt")
}

// blockMean is [kernel.BlockMean], for blocks that are step apart.
func blockMean(p onnx.Value, step int) onnx.Value {
	unknown := p.Op("IsNaN")
	known := unknown.Where(0, p.Graph().Of(onnx.Float, 4)).Op("AveragePool", // whose sums are exact, in any order
		onnx.Attr("kernel_shape", []int{2, 2}), onnx.Attr("strides", []int{step, step}))
	return blockSum(unknown.Where(0, p), step).Div(known)
}

func smooth(p onnx.Value) onnx.Value { return blockMean(blockMean(bordered(p), 1), 1) }
func halve(p onnx.Value) onnx.Value  { return blockMean(p, 2) }
