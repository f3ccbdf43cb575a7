package op

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op/onnx"
)

// leastTask is the fewest floats that repay a task on another core.
const leastTask = 1 << 15

// eachShare visits n equal shares of some floats, on all cores if they are many.
func eachShare(n, floats int, visit func(i, from, to int)) {
	each := floats / n
	together := max(1, leastTask/each)
	parallel.For((n+together-1)/together, func(task int) {
		for i := task * together; i < min(n, (task+1)*together); i++ {
			visit(i, i*each, (i+1)*each)
		}
	})
}

// totals sums each channel over equal shares of the rows, one for each row of the result. It sums its one input, shaped
// as x, or the product of its two, and scales the sums.
func totals(shape tensor.Shape, scale float32, x *G.Node) Op {
	n := last(x)
	shares := shape.TotalSize() / n
	// Narrow rows are taken several at a time, to fill the vectors.
	wide := n
	for wide < flatWidth && size(x)/shares%(2*wide) == 0 {
		wide *= 2
	}
	zeros := make([]float32, wide)
	room := make([]float32, 2*wide*shares)
	return Op{Kind: "totals", Shape: shape, Run: func(out []float32, in Args) {
		eachShare(shares, size(x), func(i, from, to int) {
			s := kernel.Rows{X: in.Floats(0)[from:to], A: zeros, B: zeros, C: zeros, N: wide}
			sums := room[2*i*wide:]
			if len(in) == 1 {
				conv.Total(kernel.Rows.Moments, s, sums)
			} else {
				s.Y = in.Floats(1)[from:to]
				conv.Total(kernel.Rows.Sums, s, sums)
				sums = sums[wide:]
			}
			for j := n; j < wide; j += n {
				vek32.Add_Inplace(sums[:n], sums[j:j+n])
			}
			vek32.MulNumber_Into(out[i*n:][:n], sums[:n], scale)
		})
	}}
}

func channelSums(x *G.Node) *G.Node { return totals(tensor.Shape{last(x)}, 1, x).Apply(x) }

// Average is the mean of each channel over each image: [N, H, W, C] -> [N, C].
func Average(x *G.Node) *G.Node {
	need(x.Dims() == 4, "average", x)
	images, n, pixels := x.Shape()[0], last(x), x.Shape()[1]*x.Shape()[2]
	back := Op{Kind: "average'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		eachShare(images, len(out), func(i, from, to int) {
			row := vek32.MulNumber_Into(out[from:from+n], in.Floats(0)[i*n:][:n], 1/float32(pixels))
			kernel.CopyRows(out[from:to], row, pixels, n, n, 0)
		})
	}}
	o := totals(tensor.Shape{images, n}, 1/float32(pixels), x)
	o.Kind = "average"
	o.Diff = func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(dy)} }
	o.ONNX = func(in []onnx.Value) onnx.Value { return channelsFirst(in[0]).Op("GlobalAveragePool").Op("Flatten") }
	return o.Apply(x)
}

// Gate multiplies each channel of x, [N, ..., C], by its gain: [C], or [N, C] for each image's own.
func Gate(x, gains *G.Node) *G.Node {
	n := last(x)
	need(last(gains) == n && (size(gains) == n || size(gains) == x.Shape()[0]*n), "gate", x, gains)
	zeros := make([]float32, n)
	return Op{
		Kind: "gate", Shape: x.Shape(),
		Run: func(out []float32, in Args) {
			eachShare(size(gains)/n, len(out), func(i, from, to int) {
				s := kernel.Rows{X: in.Floats(0)[from:to], A: in.Floats(1)[i*n:], B: zeros, N: n}
				conv.Map(kernel.Rows.Affine, s, out[from:])
			})
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			x, gains := in[0], in[1]
			return G.Nodes{Gate(dy, gains), totals(gains.Shape(), 1, x).Apply(x, dy)}
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			if gains.Dims() > 1 {
				in[1] = in[1].Batched(append(slices.Repeat([]int{1}, x.Dims()-1), n)...)
			}
			return in[0].Mul(in[1])
		},
	}.Apply(x, gains)
}

// Shift adds a bias, [C], to each channel of x.
func Shift(x, bias *G.Node) *G.Node {
	biases := Repeat(Reshape(bias, 1, -1), rowsOf(x))
	return Add(x, Reshape(biases, x.Shape()...))
}

// Pixels turns bytes, [N, 3, H, W], into floats, [N, H, W, 3]: scale[c] x + shift[c].
func Pixels(x *G.Node, scale, shift []float32) *G.Node {
	need(x.Dims() == 4 && x.Shape()[1] == 3 && len(scale) == 3 && len(shift) == 3, "pixels", x)
	images, height, width := x.Shape()[0], x.Shape()[2], x.Shape()[3]
	var levels [3][256]float32
	for c := range levels {
		for v := range levels[c] {
			levels[c][v] = scale[c]*float32(v) + shift[c]
		}
	}
	return Op{
		Kind: "pixels", Shape: tensor.Shape{images, height, width, 3}, Fixed: 3,
		Run: func(out []float32, in Args) {
			eachShare(images, len(out), func(_, from, to int) {
				interleave(out[from:to], in.Bytes(0)[from:to], height*width, &levels)
			})
		},
		ONNX: func(in []onnx.Value) onnx.Value { return channelsLast(in[0].Cast(onnx.Float)).Mul(in[1]).Add(in[2]) },
	}.Apply(x, Constant(x.Graph(), scale, 3), Constant(x.Graph(), shift, 3))
}

func interleave(out []float32, pix []uint8, area int, levels *[3][256]float32) {
	green, blue := pix[area:][:area], pix[2*area:][:area]
	for i, red := range pix[:area] {
		pixel := out[3*i : 3*i+3 : 3*i+3]
		pixel[0], pixel[1], pixel[2] = levels[0][red], levels[1][green[i]], levels[2][blue[i]]
	}
}
