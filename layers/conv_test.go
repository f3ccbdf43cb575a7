package layers_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// conv returns a layer whose weights are all learned, with a norm if asked.
func (r *rig) conv(inputs, outputs, groups int, w layers.Window, act layers.Activation, norm bool) *layers.Conv {
	c := layers.NewConv("c", r.Rand, inputs, outputs, groups, w)
	if c.Activation = act; norm {
		c.Norm = layers.NewBatchNorm("n", outputs)
		c.Norm.Mean.Data()[0], c.Norm.Var.Data()[0] = 0.3, 2
	}
	r.learn(layers.Trainable(c.Params()))
	return c
}

// apart is an input whose values are far enough from one another, and from 0, for differences to miss every kink.
func (r *rig) apart(shape ...int) *G.Node {
	x := r.input(0, 1, shape...)
	values := x.Value().Data().([]float32)
	for i, rank := range r.Perm(len(values)) {
		values[i] = (float32(rank-len(values)/2) + 0.5) / 20
	}
	return x
}

func (r *rig) seeds(n int) *G.Node { return gradcheck.Random(r.g, r.Rand, "seeds", 0, 1, n) }

// imageLayers are the rows of the finite-difference table for the layers of CNNs.
func imageLayers() map[string]func(r *rig) *G.Node {
	same := layers.Window{Size: 3, Pad: 1}
	rows := map[string]func(r *rig) *G.Node{
		"max pool": func(r *rig) *G.Node {
			return layers.MaxPool(r.apart(2, 4, 4, 2), layers.Window{Size: 2, Stride: 2})
		},
		"overlap pool": func(r *rig) *G.Node {
			return layers.MaxPool(r.apart(1, 5, 4, 3), layers.Window{Size: 3, Stride: 2, Pad: 1, Wrap: layers.WrapRows})
		},
		"average pool": func(r *rig) *G.Node { return layers.AveragePool(r.input(-1, 1, 2, 5, 4, 3), same) },
		"global pool":  func(r *rig) *G.Node { return layers.GlobalAveragePool(r.input(-1, 1, 2, 3, 4, 5)) },
		"relu":         func(r *rig) *G.Node { return layers.ReLU.Apply(r.apart(3, 7)) },
		"silu":         func(r *rig) *G.Node { return layers.SiLU.Apply(r.input(-4, 4, 3, 7)) },
		"sigmoid":      func(r *rig) *G.Node { return layers.Sigmoid.Apply(r.input(-4, 4, 3, 7)) },
		"dropout": func(r *rig) *G.Node {
			return layers.Dropout{Rate: 0.3}.Apply(r.input(-1, 1, 3, 7), r.seeds(3))
		},
		"excitation": func(r *rig) *G.Node {
			e := layers.NewExcitation("e", r.Rand, 5, 2)
			r.learn(e.Params())
			return e.Apply(r.input(-1, 1, 2, 2, 3, 5))
		},
		"large dense": func(r *rig) *G.Node {
			d := layers.NewDense("d", r.Rand, 90, false, 100)
			r.learn(d.Params())
			return d.Apply(r.input(-1, 1, 3, 100))
		},
		"conv and pool": func(r *rig) *G.Node {
			w := layers.Window{Size: 3, Pad: 1, Wrap: layers.WrapRows}
			pool := layers.Window{Size: 2, Stride: 2}
			return r.conv(2, 3, 1, w, 0, false).Pooled(r.input(-1, 1, 2, 3, 4, 2), pool, true)
		},
		"its own residual": func(r *rig) *G.Node {
			x := r.input(-1, 1, 2, 3, 3, 2)
			return r.conv(2, 2, 1, same, layers.SiLU, false).Residual(x, x, true)
		},
		"depthwise": func(r *rig) *G.Node {
			c := r.conv(5, 5, 5, layers.Window{Size: 3, Stride: 2, Pad: 1}, layers.SiLU, false)
			return c.Apply(r.input(-1, 1, 2, 5, 4, 5), true)
		},
		"grouped, dilated and wrapped": func(r *rig) *G.Node {
			w := layers.Window{Size: 3, Pad: 2, Dilation: 2, Wrap: layers.WrapColumns}
			return r.conv(4, 6, 2, w, 0, false).Apply(r.input(-1, 1, 1, 3, 5, 4), true)
		},
	}
	for mode, training := range map[string]bool{"training": true, "predicting": false} {
		maps.Insert(rows, maps.All(map[string]func(r *rig) *G.Node{
			"norm, " + mode: func(r *rig) *G.Node {
				n := layers.NewBatchNorm("n", 3)
				r.learn(layers.Trainable(n.Params()))
				return n.Apply(r.input(-1, 3, 2, 2, 3, 3), training)
			},
			"conv, norm and silu, " + mode: func(r *rig) *G.Node {
				return r.conv(2, 3, 1, same, layers.SiLU, true).Apply(r.input(-1, 1, 2, 3, 3, 2), training)
			},
			"residual, " + mode: func(r *rig) *G.Node {
				far := op.Times(r.apart(2, 2, 2, 2), 200) // it decides each sign
				c := r.conv(2, 2, 1, same, layers.ReLU, true)
				return op.Times(c.Residual(r.input(-1, 1, 2, 2, 2, 2), far, training), 0.1)
			},
		}))
	}
	return rows
}

func TestPools(t *testing.T) {
	x := op.Constant(G.NewGraph(), []float32{-1, -2, -3, -4, -9, -6}, 1, 2, 3, 1)
	w := layers.Window{Size: 2, Stride: 2, Pad: 1}
	wrapped := w
	wrapped.Wrap = layers.WrapColumns
	got := gradcheck.Values(t, layers.MaxPool(x, w), layers.MaxPool(x, wrapped), layers.AveragePool(x, wrapped),
		layers.GlobalAveragePool(op.Times(x, 6)))
	for i, want := range [][]float32{{-1, -2, -4, -6}, {-1, -2, -4, -6}, {-1, -1.25, -2.5, -3.75}, {-25}} {
		if !slices.Equal(got[i], want) {
			t.Errorf("pool %d gives %v, want %v", i, got[i], want)
		}
	}
}

func TestBatchNormKeepsItsDigitsFarFromZero(t *testing.T) {
	n := layers.NewBatchNorm("n", 1)
	y := gradcheck.Values(t, n.Apply(op.Constant(G.NewGraph(), []float32{999, 1001, 999, 1001}, 4, 1), true))[0]
	mean, variance := float64(n.Mean.Data()[0]), float64(n.Var.Data()[0])
	if math.Abs(float64(y[0]+1)) > 1e-3 || !gradcheck.Near(mean, 100, 1e-6) ||
		!gradcheck.Near(variance, 0.9+0.4/3, 1e-6) {
		t.Errorf("outputs %v, with a running mean of %v and variance of %v", y, mean, variance)
	}
}

func TestDropout(t *testing.T) {
	const images, n = 200, 50
	r := newRig()
	x, seeds := op.Constant(r.g, slices.Repeat([]float32{3}, images*n), images, n), r.seeds(images)
	if (layers.Dropout{Rate: 0.25}).Apply(x, nil) != x {
		t.Error("it drops outside training")
	}
	got := gradcheck.Values(t, layers.Dropout{Rate: 0.25}.Apply(x, seeds),
		layers.Dropout{Path: "b", Rate: 0.25}.Apply(x, seeds),
		layers.Dropout{Rate: 0.25, Whole: true}.Apply(x, seeds))
	for i, y := range got {
		var mean float64
		for j, v := range y {
			if mean += float64(v) / (images * n); v != 0 && v != 4 || i == 2 && v != y[j-j%n] {
				t.Fatalf("layer %d gives %v at %d", i, v, j)
			}
		}
		if math.Abs(mean-3) > []float64{0.06, 0.06, 0.4}[i] {
			t.Errorf("layer %d has a mean of %v, want 3", i, mean)
		}
	}
	if slices.Equal(got[0], got[1]) {
		t.Error("two paths drop alike")
	}
}
