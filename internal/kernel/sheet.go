package kernel

import "math"

// An Activation is a function of one number.
type Activation int

// The activations.
const (
	Linear  Activation = iota // z
	ReLU                      // max(z, 0)
	SiLU                      // z sigmoid(z)
	Sigmoid                   // 1 / (1 + exp(-z))
)

// sigmoid is flat beyond 60, which keeps its products clear of subnormal numbers.
func sigmoid(z float32) float32 {
	return 1 / (1 + float32(math.Exp(-float64(max(-60, min(z, 60))))))
}

func (a Activation) of(z float32) float32 {
	switch a {
	case ReLU:
		return max(z, 0)
	case SiLU:
		return z * sigmoid(z)
	case Sigmoid:
		return sigmoid(z)
	}
	return z
}

// back is dy times the slope at z.
func (a Activation) back(z, dy float32) float32 {
	switch {
	case a == Linear || a == ReLU && z > 0:
		return dy
	case a == ReLU:
		return 0
	}
	s := sigmoid(z)
	if a == SiLU {
		return dy * s * (1 + z*(1-s))
	}
	return dy * s * (1 - s)
}

// A Sheet is rows of N floats, X and Y, with coefficients A to D for each column.
// Its methods call z = A X + B, and g = Y Act'(z).
type Sheet struct {
	X, Y       []float32
	A, B, C, D []float32
	N          int
	Act        Activation
}

type sheetBody func(out, x, y, a, b, c, d *float32, rows, n, act int)

// run passes the arrays to assembly, which needs no fewer than the plain body reads.
func (s *Sheet) run(body sheetBody, out []float32, outs int) {
	body(at(out, 0, outs), &s.X[0], at(s.Y, 0, len(s.X)), at(s.A, 0, s.N), at(s.B, 0, s.N), at(s.C, 0, s.N), at(s.D, 0, s.N),
		len(s.X)/s.N, s.N, int(s.Act))
}

// Affine writes Act(z + Y). Y may be nil.
func (s Sheet) Affine(out []float32) {
	if fast != nil {
		s.run(fast.affine, out, len(s.X))
		return
	}
	for i := 0; i < len(s.X); i += s.N {
		for j, x := range s.X[i : i+s.N] {
			z := s.A[j]*x + s.B[j]
			if s.Y != nil {
				z += s.Y[i+j]
			}
			out[i+j] = s.Act.of(z)
		}
	}
}

// Slope writes A g + C X + D.
func (s Sheet) Slope(out []float32) {
	if fast != nil {
		s.run(fast.slope, out, len(s.X))
		return
	}
	for i := 0; i < len(s.X); i += s.N {
		for j, x := range s.X[i : i+s.N] {
			out[i+j] = s.A[j]*s.Act.back(s.A[j]*x+s.B[j], s.Y[i+j]) + s.C[j]*x + s.D[j]
		}
	}
}

// Sums adds each column's g to the first N of totals, and its g (X - C) to the next N.
func (s Sheet) Sums(totals []float32) {
	if fast != nil {
		s.run(fast.sums, totals, 2*s.N)
		return
	}
	for i := 0; i < len(s.X); i += s.N {
		for j, x := range s.X[i : i+s.N] {
			g := s.Act.back(s.A[j]*x+s.B[j], s.Y[i+j])
			totals[j] += g
			totals[s.N+j] += g * (x - s.C[j])
		}
	}
}

// Moments adds each column's X - C to the first N of totals, and its squares to the next N.
func (s Sheet) Moments(totals []float32) {
	if s.Act = Linear; fast != nil {
		s.run(fast.moments, totals, 2*s.N)
		return
	}
	for i := 0; i < len(s.X); i += s.N {
		for j, x := range s.X[i : i+s.N] {
			totals[j] += x - s.C[j]
			totals[s.N+j] += (x - s.C[j]) * (x - s.C[j])
		}
	}
}
