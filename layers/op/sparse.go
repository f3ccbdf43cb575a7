package op

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op/onnx"
)

// group is the number of images that the kernels take at a time.
const group = kernel.SparseBatch

// The columns of a table of links.
const atSource, atTarget = 0, 1

// Sparse is Act(z + Bias + Residual), [N, units], where each link adds its weight times
// its source in x, [N, ...], to its target in z. links, [len(w), 2], holds each source
// and target, in order of target, and is read only here. The finish must have a
// bias, and no scale.
func Sparse(x, w, links *G.Node, f Finish) *G.Node {
	if !f.Act.fuses() {
		return Activate(Sparse(x, w, links, f.linear()), f.Act)
	}
	inputs := slices.Concat(G.Nodes{x, w}, f.nodes(), G.Nodes{links})
	need(f.Scale == nil && f.Bias != nil && size(links) == 2*size(w), "sparse", inputs...)
	images, units := x.Shape()[0], size(f.Bias)
	shape, sources := tensor.Shape{images, units}, size(x)/images
	need(f.fits(shape), "sparse", inputs...)
	ends := dense(links.Value()).Float32s()
	must(CheckLinks(ends, sources, units))
	forward, ones := listBy(ends, atTarget, units), slices.Repeat([]float32{1}, units)
	// A first layer never wants this.
	backward := sync.OnceValue(func() kernel.Sparse { return listBy(ends, atSource, sources) })
	dx := Op{Kind: "sparse'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		converge(backward(), out, in.Floats(0), in.Floats(1), func(_, _ int) {})
	}}
	dw := Op{Kind: "sparse'", Shape: w.Shape(), Run: func(out []float32, in Args) {
		correlate(forward, out, in.Floats(0), in.Floats(1))
	}}
	return Op{
		Kind: "sparse", Shape: shape, Fixed: 1,
		Run: func(out []float32, in Args) {
			finish := f.values(in[2:])
			converge(forward, out, in.Floats(0), in.Floats(1), func(from, to int) {
				s := kernel.Rows{X: out[from:to], A: ones, B: finish.Bias, N: units, Act: kernel.Activation(f.Act)}
				s.Y = finish.From(from, 0).Addend
				s.Affine(s.X)
			})
		},
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			x, w := in[0], in[1]
			dy = f.Act.back(y, dy)
			return G.Nodes{dx.Apply(dy, w), dw.Apply(x, dy), channelSums(dy), dy}[:len(in)-1]
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			_, bias, residual := unpack(f, in[2:])
			y := sparseONNX(in[0].Op("Flatten"), in[1].Reshape(-1), bias, in[len(in)-1].Cast(onnx.Int64))
			y = y.Batched(shape...)
			if residual.Exists() {
				y = y.Add(residual)
			}
			return f.Act.onnx(y)
		},
	}.Apply(inputs...)
}

// sparseONNX gathers each link's source, weighs it, and adds it to its target, since ONNX has no sparse product.
// That takes megabytes an image, so it takes an image at a time.
func sparseONNX(x, w, bias, links onnx.Value) onnx.Value {
	sources, targets := links.At(1, atSource), links.At(1, atTarget)
	return x.Dim(0).Map(func(n onnx.Value) []onnx.Value {
		terms := x.At(0, n).Op("GatherElements", sources).Mul(w)
		return []onnx.Value{bias.Op("ScatterElements", targets, terms, onnx.Attr("reduction", "add"))}
	})[0]
}

// CheckLinks reports the first pair of ends that [Sparse] cannot take.
func CheckLinks(ends []float32, sources, targets int) error {
	if limit := 1 << 24; max(sources, targets) > limit { // float32 holds whole numbers up to there
		return fmt.Errorf("%d units pass the limit of %d", max(sources, targets), limit)
	}
	among := func(end float32, n int) bool { return 0 <= end && end < float32(n) && end == float32(int(end)) }
	for i := 0; i < len(ends); i += 2 {
		if !among(ends[i], sources) || !among(ends[i+1], targets) {
			return fmt.Errorf("link %d, from %v to %v, does not join one of %d units to one of %d",
				i/2, ends[i], ends[i+1], sources, targets)
		}
		if i > 0 && ends[i+1] < ends[i-1] {
			return fmt.Errorf("link %d is out of order: links are sorted by their targets", i/2)
		}
	}
	return nil
}

// listBy sorts the links into a list for each unit at one of their ends.
func listBy(ends []float32, end, units int) kernel.Sparse {
	s := kernel.Sparse{Heads: make([]kernel.Head, units), Links: make([]kernel.Link, len(ends)/2)}
	for i := range s.Links {
		s.Heads[int(ends[2*i+end])].Count++
	}
	var first int32
	for i, h := range s.Heads {
		s.Heads[i] = kernel.Head{Out: int32(i * group), First: first}
		first += h.Count
	}
	for i := range s.Links {
		h := &s.Heads[int(ends[2*i+end])]
		s.Links[h.First+h.Count] = kernel.Link{X: int32(ends[2*i+1-end]) * group, W: int32(i)}
		h.Count++
	}
	return s
}

// buffers lends arrays of [units, group], which the kernels take.
var buffers parallel.Pool[[]float32]

func borrow(units int) *[]float32 {
	buffer := buffers.Get()
	if cap(*buffer) < units*group {
		*buffer = make([]float32, max(units*group, 1<<14)) // large enough to start on a page
	}
	*buffer = (*buffer)[:units*group]
	return buffer
}

// stripe is the units that are transposed at a time, so that their rows stay in the nearest cache.
const stripe = 128

// transposed borrows the transpose of group number g of the images in x, [N, units]. Images past the last are zeros.
func transposed(x []float32, g, units int) *[]float32 {
	buffer, images := borrow(units), min(group, len(x)/units-g*group)
	if images < group {
		clear(*buffer)
	}
	for j := 0; j < units; j += stripe {
		kernel.Transpose((*buffer)[j*group:], x[g*group*units+j:], images, min(stripe, units-j), group, units)
	}
	return buffer
}

// converge multiplies each row of x by the matrix, and passes each stretch of out to finish as it is written.
func converge(s kernel.Sparse, out, x, w []float32, finish func(from, to int)) {
	units := len(s.Heads)
	images := len(out) / units
	parallel.For((images+group-1)/group, func(g int) {
		in, sums := transposed(x, g, len(x)/images), borrow(units)
		defer buffers.Put(in)
		defer buffers.Put(sums)
		s.Converge(*sums, *in, w)
		for i := g * group; i < min(images, (g+1)*group); i += 8 { // more rows at once would share cache sets
			rows := min(8, images-i)
			kernel.Transpose(out[i*units:], (*sums)[i%group:], units, rows, units, group)
			finish(i*units, (i+rows)*units)
		}
	})
}

// correlate writes the gradient of the weights. Each sums its groups of images in order, on any number of cores.
func correlate(s kernel.Sparse, dw, x, dy []float32) {
	units := len(s.Heads)
	images, cores := len(dy)/units, min(runtime.GOMAXPROCS(0), units)
	groups := (images + group - 1) / group
	xs, dys := make([]*[]float32, groups), make([]*[]float32, groups)
	parallel.For(groups, func(g int) {
		xs[g] = transposed(x, g, len(x)/images)
		dys[g] = transposed(dy, g, units)
	})
	clear(dw)
	parallel.For(cores, func(i int) {
		part := kernel.Sparse{Heads: s.Heads[i*units/cores : (i+1)*units/cores], Links: s.Links}
		for g := range xs {
			part.Correlate(dw, *xs[g], *dys[g])
		}
	})
	for _, buffer := range append(xs, dys...) {
		buffers.Put(buffer)
	}
}
