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
)

const abreast = kernel.Abreast

// Sparse is Act(z + Bias + Residual), [N, units], where each link adds its weight times
// its source in x, [N, ...], to its target in z. links, [len(w), 2], holds each source
// and target, in order of target, and is read only here. The finish must have a
// bias, and no scale.
//
// Its inputs are x, w, the bias, any residual, and links. Its Ints are 1 if it rectifies.
func Sparse(x, w, links *G.Node, f Finish) *G.Node {
	if act := f.Act; act > kernel.ReLU {
		f.Act = kernel.Linear
		return Activate(Sparse(x, w, links, f), act)
	}
	images, units := x.Shape()[0], size(f.Bias)
	shape, inputs := tensor.Shape{images, units}, present(x, w, f.Bias, f.Residual, links)
	need(f.Scale == nil && f.fits(shape) && size(links) == 2*size(w), "sparse", inputs...)
	sources, ends := size(x)/images, dense(links.Value()).Float32s()
	if err := CheckLinks(ends, sources, units); err != nil {
		panic(err)
	}
	forward, ones := listBy(ends, 1, units), slices.Repeat([]float32{1}, units)
	return Op{
		Kind: "sparse", Ints: []int{int(f.Act)}, Shape: shape, Fixed: 1,
		Run: func(out []float32, in Args) {
			converge(forward, out, in.Floats(0), in.Floats(1), func(from, to int) {
				s := kernel.Sheet{X: out[from:to], A: ones, B: in.Floats(2), N: units, Act: f.Act}
				if f.Residual != nil {
					s.Y = in.Floats(3)[from:to]
				}
				s.Affine(s.X)
			})
		},
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes {
			if f.Act == kernel.ReLU {
				dy = activateBack(y, dy, kernel.ReLU)
			}
			backward := sync.OnceValue(func() kernel.Sparse { return listBy(ends, 0, sources) }) // a first layer never wants it
			grads := G.Nodes{
				Op{Kind: "sparse'", Shape: x.Shape(), Run: func(out []float32, in Args) {
					converge(backward(), out, in.Floats(0), in.Floats(1), func(_, _ int) {})
				}}.Apply(dy, w),
				Op{Kind: "sparse'", Shape: w.Shape(), Run: func(out []float32, in Args) {
					correlate(forward, out, in.Floats(0), in.Floats(1))
				}}.Apply(x, dy),
				channelSums(dy),
			}
			if f.Residual != nil {
				grads = append(grads, dy)
			}
			return grads
		},
	}.Apply(inputs...)
}

// CheckLinks reports the first pair of ends that [Sparse] cannot take.
func CheckLinks(ends []float32, sources, targets int) error {
	if limit := 1 << 24; max(sources, targets) > limit {
		return fmt.Errorf("%d units pass the limit of %d", max(sources, targets), limit)
	}
	among := func(end float32, n int) bool { return 0 <= end && end < float32(n) && end == float32(int(end)) }
	for i := 0; i < len(ends); i += 2 {
		if !among(ends[i], sources) || !among(ends[i+1], targets) {
			return fmt.Errorf("link %d, from %v to %v, does not join one of %d units to one of %d", i/2, ends[i], ends[i+1], sources, targets)
		} else if i > 0 && ends[i+1] < ends[i-1] {
			return fmt.Errorf("link %d is out of order: links are sorted by their targets", i/2)
		}
	}
	return nil
}

// listBy sorts the links into a list for each unit at one of their ends: 0 for the source, 1 for the target.
func listBy(ends []float32, end, units int) kernel.Sparse {
	s := kernel.Sparse{Heads: make([]kernel.Head, units), Links: make([]kernel.Link, len(ends)/2)}
	for i := range s.Links {
		s.Heads[int(ends[2*i+end])].Count++
	}
	var first int32
	for i, h := range s.Heads {
		s.Heads[i], first = kernel.Head{Out: int32(i * abreast), First: first}, first+h.Count
	}
	for i := range s.Links {
		h := &s.Heads[int(ends[2*i+end])]
		s.Links[h.First+h.Count] = kernel.Link{X: int32(ends[2*i+1-end]) * abreast, W: int32(i)}
		h.Count++
	}
	return s
}

// rooms lends arrays of [units, abreast], which the kernels take.
var rooms parallel.Pool[[]float32]

func borrow(units int) *[]float32 {
	room := rooms.Get()
	if cap(*room) < units*abreast {
		*room = make([]float32, max(units*abreast, 1<<14)) // large enough to start on a page
	}
	*room = (*room)[:units*abreast]
	return room
}

// stripe is the units that are transposed at a time, so that their rows stay in the nearest cache.
const stripe = 128

// turned borrows the transpose of group number g of the images in x, [N, units]. Images past the last are zeros.
func turned(x []float32, g, units int) *[]float32 {
	room, images := borrow(units), min(abreast, len(x)/units-g*abreast)
	if images < abreast {
		clear(*room)
	}
	for j := 0; j < units; j += stripe {
		kernel.Transpose((*room)[j*abreast:], x[g*abreast*units+j:], images, min(stripe, units-j), abreast, units)
	}
	return room
}

// converge multiplies each row of x by the matrix, and passes each stretch of out to finish as it is written.
func converge(s kernel.Sparse, out, x, w []float32, finish func(from, to int)) {
	units := len(s.Heads)
	images := len(out) / units
	parallel.For((images+abreast-1)/abreast, func(g int) {
		in, sums := turned(x, g, len(x)/images), borrow(units)
		defer rooms.Put(in)
		defer rooms.Put(sums)
		s.Converge(*sums, *in, w)
		for i := g * abreast; i < min(images, (g+1)*abreast); i += 8 { // more rows at once would share cache sets
			rows := min(8, images-i)
			kernel.Transpose(out[i*units:], (*sums)[i%abreast:], units, rows, units, abreast)
			finish(i*units, (i+rows)*units)
		}
	})
}

// correlate writes the gradient of the weights. Each sums its groups of images in order, on any number of cores.
func correlate(s kernel.Sparse, dw, x, dy []float32) {
	units := len(s.Heads)
	images, cores := len(dy)/units, min(runtime.GOMAXPROCS(0), units)
	xs, dys := make([]*[]float32, (images+abreast-1)/abreast), make([]*[]float32, (images+abreast-1)/abreast)
	parallel.For(len(xs), func(g int) { xs[g], dys[g] = turned(x, g, len(x)/images), turned(dy, g, units) })
	clear(dw)
	parallel.For(cores, func(i int) {
		part := kernel.Sparse{Heads: s.Heads[i*units/cores : (i+1)*units/cores], Links: s.Links}
		for g := range xs {
			part.Correlate(dw, *xs[g], *dys[g])
		}
	})
	for _, room := range append(xs, dys...) {
		rooms.Put(room)
	}
}
