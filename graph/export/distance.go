package export

import "github.com/striate/striate/internal/onnx"

func init() {
	translations["distances"] = func(s step) onnx.Value {
		return s.in[0].Unsqueeze(1).Sub(s.in[1]).Square().Mul(s.in[2]).Sum(2)
	}
	translations["greatest"] = func(s step) onnx.Value {
		runs, start := make([]onnx.Value, len(s.ints)), 0
		for i, n := range s.ints {
			runs[i], start = s.in[0].Slice(1, start, start+n).Greatest(1), start+n
		}
		return onnx.Stack(1, runs...)
	}
}
