package op

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// flatWidth is the width at which arrays are swept when their channels do not matter.
const flatWidth = 256

var flatOnes, flatZeros = slices.Repeat([]float32{1}, flatWidth), make([]float32, flatWidth)

// flat runs a pass in which z is x itself.
func flat(pass conv.Pass, act kernel.Activation, out, x, y []float32) {
	s := kernel.Sheet{A: flatOnes, B: flatZeros, C: flatZeros, D: flatZeros, Act: act}
	whole := len(x) - len(x)%flatWidth
	for _, part := range [2][2]int{{0, whole}, {whole, len(x)}} {
		if s.X = x[part[0]:part[1]]; y != nil {
			s.Y = y[part[0]:part[1]]
		}
		if s.N = min(flatWidth, len(s.X)); s.N > 0 {
			conv.Map(pass, s, out[part[0]:])
		}
	}
}

// addLarge adds two inputs on all cores.
func addLarge(out []float32, in Args) {
	flat(kernel.Sheet.Affine, kernel.Linear, out, in.Floats(0), in.Floats(1))
}

// Activate applies a function to each element. Its Ints are the function's number.
func Activate(x *G.Node, act kernel.Activation) *G.Node {
	need(kernel.Linear <= act && act <= kernel.Sigmoid, "activate", x)
	if act == kernel.Linear {
		return x
	}
	return Op{
		Kind: "activate", Ints: []int{int(act)}, Shape: x.Shape(),
		Run: func(out []float32, in Args) { flat(kernel.Sheet.Affine, act, out, in.Floats(0), nil) },
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes {
			if act == kernel.ReLU { // y has x's sign, and is kept anyway
				return G.Nodes{activateBack(y, dy, act)}
			}
			return G.Nodes{activateBack(x, dy, act)}
		},
	}.Apply(x)
}

func activateBack(x, dy *G.Node, act kernel.Activation) *G.Node {
	return Op{Kind: "activate'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		flat(kernel.Sheet.Slope, act, out, in.Floats(0), in.Floats(1))
	}}.Apply(x, dy)
}

// eachShare visits n equal shares of some floats, on all cores if they are many.
func eachShare(n, floats int, visit func(i, from, to int)) {
	each := floats / n
	together := max(1, 1<<15/each)
	parallel.For((n+together-1)/together, func(task int) {
		for i := task * together; i < min(n, (task+1)*together); i++ {
			visit(i, i*each, (i+1)*each)
		}
	})
}

// totals sums each channel over equal shares of the rows, one for each row of
// the result: x times scale or, given y, x y.
func totals(shape tensor.Shape, scale float32, x, y *G.Node) Op {
	n := last(x)
	// Narrow rows are taken several at a time, to fill the vectors.
	wide := n
	for wide < flatWidth && size(x)/(shape.TotalSize()/n)%(2*wide) == 0 {
		wide *= 2
	}
	zeros, room := make([]float32, wide), make([]float32, 2*wide*shape.TotalSize()/n)
	return Op{Kind: "totals", Shape: shape, Run: func(out []float32, in Args) {
		eachShare(len(out)/n, size(x), func(i, from, to int) {
			s, sums := kernel.Sheet{X: in.Floats(0)[from:to], A: zeros, B: zeros, C: zeros, N: wide}, room[2*i*wide:]
			if y == nil {
				conv.Total(kernel.Sheet.Moments, s, sums)
			} else {
				s.Y = in.Floats(1)[from:to]
				conv.Total(kernel.Sheet.Sums, s, sums)
				sums = sums[wide:]
			}
			for j := n; j < wide; j += n {
				vek32.Add_Inplace(sums[:n], sums[j:j+n])
			}
			vek32.MulNumber_Into(out[i*n:][:n], sums[:n], scale)
		})
	}}
}

func channelSums(x *G.Node) *G.Node { return totals(tensor.Shape{last(x)}, 1, x, nil).Apply(x) }

// Average is the mean of each channel over each image: [N, H, W, C] -> [N, C].
func Average(x *G.Node) *G.Node {
	need(x.Dims() == 4, "average", x)
	images, n, pixels := x.Shape()[0], last(x), x.Shape()[1]*x.Shape()[2]
	o := totals(tensor.Shape{images, n}, 1/float32(pixels), x, nil)
	o.Kind, o.Diff = "average", func(_ G.Nodes, _, dy *G.Node) G.Nodes {
		return G.Nodes{Op{Kind: "average'", Shape: x.Shape(), Run: func(out []float32, in Args) {
			eachShare(images, len(out), func(i, from, to int) {
				row := vek32.MulNumber_Into(out[from:from+n], in.Floats(0)[i*n:][:n], 1/float32(pixels))
				kernel.CopyRows(out[from:to], row, pixels, n, n, 0)
			})
		}}.Apply(dy)}
	}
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
				conv.Map(kernel.Sheet.Affine, kernel.Sheet{X: in.Floats(0)[from:to], A: in.Floats(1)[i*n:], B: zeros, N: n}, out[from:])
			})
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{Gate(dy, gains), totals(gains.Shape(), 1, x, dy).Apply(x, dy)}
		},
	}.Apply(x, gains)
}

// Pixels turns bytes, [N, C, H, W], into floats, [N, H, W, C]: scale[c] x + shift[c].
func Pixels(x *G.Node, scale, shift []float32) *G.Node {
	need(x.Dims() == 4 && x.Shape()[1] == 3 && len(scale) == 3 && len(shift) == 3, "pixels", x)
	shape, area := x.Shape(), size(x)/x.Shape()[0]/3
	var levels [3][256]float32
	for i := range 3 * 256 {
		levels[i/256][i%256] = scale[i/256]*float32(i%256) + shift[i/256]
	}
	return Op{
		Kind: "pixels", Shape: tensor.Shape{shape[0], shape[2], shape[3], 3}, Fixed: 3,
		Run: func(out []float32, in Args) {
			eachShare(shape[0], len(out), func(_, from, to int) { interleave(out[from:to], in[0].Uint8s()[from:to], area, &levels) })
		},
	}.Apply(x, Constant(x.Graph(), scale, 3), Constant(x.Graph(), shift, 3))
}

func interleave(out []float32, pix []uint8, area int, levels *[3][256]float32) {
	green, blue := pix[area:][:area], pix[2*area:][:area]
	for i, red := range pix[:area] {
		pixel := out[3*i : 3*i+3 : 3*i+3]
		pixel[0], pixel[1], pixel[2] = levels[0][red], levels[1][green[i]], levels[2][blue[i]]
	}
}
