package export

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/onnx"
)

// ONNX has channels first and we have them last. Runtimes cancel the transposes between layers.
func init() {
	translations["conv"] = convolution
	translations["max pool"] = func(s step) onnx.Value {
		s.in, s.shapes = s.in[len(s.in)-1:], s.shapes[len(s.in)-1:]
		x, window := windowed(s)
		return x.Op("MaxPool", window...).Transpose(0, 2, 3, 1)
	}
	translations["activate"] = func(s step) onnx.Value { return activated(s.in[0], s.ints[0]) }
	translations["average"] = func(s step) onnx.Value {
		return s.in[0].Transpose(0, 3, 1, 2).Op("GlobalAveragePool").Op("Flatten")
	}
	translations["gate"] = func(s step) onnx.Value {
		for len(s.shapes[1]) > 1 && len(s.shapes[1]) < len(s.shape) {
			s.in[1], s.shapes[1] = s.in[1].Unsqueeze(1), append(s.shapes[1].Clone(), 1)
		}
		return s.in[0].Mul(s.in[1])
	}
	translations["pixels"] = func(s step) onnx.Value {
		return s.in[0].Cast(onnx.Float).Transpose(0, 2, 3, 1).Mul(s.in[1]).Add(s.in[2])
	}
}

// windowed returns a step's images, channels first and wrapped as its window asks, and that window's attributes.
func windowed(s step) (onnx.Value, []any) {
	x, size, stride, pad, dilation := s.in[0].Transpose(0, 3, 1, 2), make([]int, 2), make([]int, 2), make([]int, 2), make([]int, 2)
	for axis := range 2 {
		ints, n := s.ints[5*axis:], s.shapes[0][1+axis]
		size[axis], stride[axis], pad[axis], dilation[axis] = ints[0], ints[1], ints[2], ints[3]
		if ints[4] == 1 {
			ring := make([]int, n+2*pad[axis])
			for i := range ring {
				ring[i] = ((i-pad[axis])%n + n) % n
			}
			x, pad[axis] = x.Op("Gather", ring, onnx.Attr("axis", 2+axis)), 0
		}
	}
	return x, []any{onnx.Attr("kernel_shape", size), onnx.Attr("strides", stride), onnx.Attr("pads", append(pad, pad...)), onnx.Attr("dilations", dilation)}
}

func convolution(s step) onnx.Value {
	x, window := windowed(s)
	y := x.Op("Conv", append(window, s.in[1].Transpose(3, 2, 0, 1), onnx.Attr("group", s.ints[10]))...)
	rest := s.in[2:]
	for i, kind := range []string{"Mul", "Add"} { // the scale, then the bias
		if s.ints[11+i] == 1 {
			y, rest = y.Op(kind, rest[0].Reshape(-1, 1, 1)), rest[1:]
		}
	}
	if s.ints[13] == 1 {
		y = y.Add(rest[0].Transpose(0, 3, 1, 2))
	}
	return activated(y, s.ints[14]).Transpose(0, 2, 3, 1)
}

func activated(x onnx.Value, act int) onnx.Value {
	switch kernel.Activation(act) {
	case kernel.ReLU:
		return x.Op("Relu")
	case kernel.SiLU:
		return x.Mul(x.Op("Sigmoid"))
	case kernel.Sigmoid:
		return x.Op("Sigmoid")
	}
	return x
}
