package optim

import (
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// SOAP is Adam in a basis that decorrelates the gradient (Vyas et al. 2024).
// For each axis of a parameter it keeps a running covariance of the gradient along that axis,
// whose eigenvectors are the basis. A step costs more than Adam's, and small networks need far fewer of them.
//
// Unlike the paper, it finds the eigenvectors exactly, and holds each element of a step within Rate.
type SOAP struct {
	Rate      float64
	Decay     float64 // w -= Rate Decay w, as in adamw
	Momentum  float32 // of the gradient's running mean
	Smoothing float32 // of its running squares and covariances

	steps int
	state [][]float32 // for each parameter: m, v, then each axis's covariance and basis, padded to whole arrays
}

var (
	_ Scheduled = (*SOAP)(nil)
	_ Resumable = (*SOAP)(nil)
)

// NewSOAP returns the optimizer with the paper's constants.
func NewSOAP(rate float64) *SOAP { return &SOAP{Rate: rate, Momentum: 0.95, Smoothing: 0.99} }

// SetRate implements [Scheduled].
func (o *SOAP) SetRate(rate float64) { o.Rate = rate }

// State implements [Resumable].
func (o *SOAP) State() [][]float32 { return o.state }

// Restore implements [Resumable].
func (o *SOAP) Restore(steps int, state [][]float32) { o.steps, o.state = steps, state }

// longestAxis is the longest that is given a basis, since eigenvectors cost the cube of the length.
const longestAxis = 256

// Step implements gorgonia.Solver, for float32 parameters.
func (o *SOAP) Step(params []G.ValueGrad) error {
	o.steps++
	grads := make([][]float32, len(params))
	for i, p := range params {
		grad, err := p.Grad()
		if err != nil {
			return err
		}
		n := len(elements[float32](p.Value()))
		if grads[i] = elements[float32](grad); n == 0 || len(grads[i]) != n {
			return fmt.Errorf("soap: parameter %d and its gradient must be float32, and of one size", i)
		}
		size := 2 * n
		for _, length := range p.Value().Shape() {
			if length <= longestAxis {
				size += 2 * length * length
			}
		}
		if size = (size + n - 1) / n * n; len(o.state) == i {
			o.state = append(o.state, make([]float32, size))
		} else if len(o.state[i]) != size {
			return fmt.Errorf("soap: parameter %d has shrunk: a model that prunes needs another optimizer", i)
		}
	}
	parallel.For(len(params), func(i int) {
		w := params[i].Value()
		o.update(elements[float32](w), grads[i], o.state[i], w.Shape())
	})
	for _, grad := range grads {
		clear(grad)
	}
	return nil
}

func (o *SOAP) update(w, grad, state []float32, shape []int) {
	m, v, rest := state[:len(w)], state[len(w):2*len(w)], state[2*len(w):]
	bases, inverses := make([][]float32, len(shape)), make([][]float32, len(shape))
	g := grad
	for axis, n := range shape {
		cycled := transposed(g, n)
		if n <= longestAxis {
			covariance := rest[:n*n]
			bases[axis], rest = rest[n*n:2*n*n], rest[2*n*n:]
			vek32.MulNumber_Inplace(covariance, o.Smoothing)
			kernel.MulAdd(rows(covariance, n), rows(g, len(g)/n), rows(cycled, n), n, n, len(g)/n)
			if o.steps == 1 || o.steps%max(10, n/2) == 0 {
				eigenvectors(bases[axis], covariance, n)
			}
			inverses[axis] = transposed(bases[axis], n)
		}
		g = cycled
	}
	for i, g := range grad {
		m[i] = o.Momentum*m[i] + (1-o.Momentum)*g
	}
	step, unbias := rotated(m, shape, bases), 1/(1-math.Pow(float64(o.Smoothing), float64(o.steps)))
	for i, g := range rotated(grad, shape, bases) {
		v[i] = o.Smoothing*v[i] + (1-o.Smoothing)*g*g
		step[i] = float32(max(-1, min(float64(step[i])/(math.Sqrt(unbias*float64(v[i]))+1e-8), 1)))
	}
	for i, s := range rotated(step, shape, inverses) {
		w[i] -= float32(o.Rate) * (s + float32(o.Decay)*w[i])
	}
}

func rows(x []float32, width int) kernel.Matrix { return kernel.Matrix{Data: x, Row: width, Col: 1} }

// transposed makes a tensor's first axis, of length n, its last.
func transposed(x []float32, n int) []float32 {
	y := make([]float32, len(x))
	kernel.Transpose(y, x, n, len(x)/n, n, len(x)/n)
	return y
}

// rotated returns a copy of x, multiplied along each axis by that axis's matrix, if it has one.
func rotated(x []float32, shape []int, matrices [][]float32) []float32 {
	x = slices.Clone(x)
	for axis, n := range shape {
		if x = transposed(x, n); matrices[axis] != nil {
			y := make([]float32, len(x))
			kernel.MulAdd(rows(y, n), rows(x, n), rows(matrices[axis], n), len(x)/n, n, n)
			x = y
		}
	}
	return x
}

// eigenvectors writes those of a symmetric matrix as columns, in the order of their eigenvalues.
func eigenvectors(basis, symmetric []float32, n int) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, vek.FromFloat32(symmetric)), true) {
		return
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	vek32.FromFloat64_Into(basis, vectors.RawMatrix().Data)
}
