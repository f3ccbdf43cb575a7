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
// It takes exp(-z) as 2^n exp(r), with r so small that seven terms of the series suffice.
func sigmoid(z float32) float32 {
	if z > 60 {
		z = 60
	} else if z < -60 {
		z = -60
	}
	n := int32(127.5 - z*math.Log2E) // with the exponent's bias
	r := -z - float32(n-127)*math.Ln2
	series := 1 + r + r*r*(1./2+r*(1./6)+r*r*(1./24+r*(1./120)+r*r*(1./720)))
	return 1 / (1 + series*math.Float32frombits(uint32(n)<<23))
}

// ifPositive is x where z > 0, and otherwise 0, with no branch to mispredict.
func ifPositive(z, x float32) float32 {
	bits := math.Float32bits(x)
	if !(z > 0) {
		bits = 0
	}
	return math.Float32frombits(bits)
}

// apply replaces each z by its activation.
func (a Activation) apply(row []float32) {
	switch a {
	case ReLU:
		for j, z := range row {
			row[j] = max(z, 0)
		}
	case SiLU:
		for j, z := range row {
			row[j] = z * sigmoid(z)
		}
	case Sigmoid:
		for j, z := range row {
			row[j] = sigmoid(z)
		}
	}
}

// back replaces each z by dy times the slope there.
func (a Activation) back(row, dy []float32) {
	dy = dy[:len(row)]
	switch a {
	case Linear:
		copy(row, dy)
	case ReLU:
		for j, z := range row {
			row[j] = ifPositive(z, dy[j])
		}
	case SiLU:
		for j, z := range row {
			s := sigmoid(z)
			row[j] = dy[j] * s * (1 + z*(1-s))
		}
	case Sigmoid:
		for j, z := range row {
			s := sigmoid(z)
			row[j] = dy[j] * s * (1 - s)
		}
	}
}

// Rows are rows of N floats, X and Y, with coefficients A to D for each column.
// Its methods call z = A X + B, and g = Y Act'(z).
type Rows struct {
	X, Y       []float32
	A, B, C, D []float32
	N          int
	Act        Activation
}

type rowsBody func(out, x, y, a, b, c, d *float32, rows, n, act int)

// run passes the arrays to assembly, which needs no fewer than the plain body reads.
func (s *Rows) run(body rowsBody, out []float32, outs int) {
	body(at(out, 0, outs), &s.X[0], at(s.Y, 0, len(s.X)),
		at(s.A, 0, s.N), at(s.B, 0, s.N), at(s.C, 0, s.N), at(s.D, 0, s.N),
		len(s.X)/s.N, s.N, int(s.Act))
}

// eachRun visits stretches of rows, with their offset i, their first column j, and their z.
func (s *Rows) eachRun(visit func(i, j int, x, z []float32)) {
	buffer := make([]float32, min(s.N, 256))
	for row := 0; row < len(s.X); row += s.N {
		for j := 0; j < s.N; j += len(buffer) {
			z := buffer[:min(len(buffer), s.N-j)]
			x, a, b := s.X[row+j:][:len(z)], s.A[j:][:len(z)], s.B[j:][:len(z)]
			for k := range z {
				z[k] = a[k]*x[k] + b[k]
			}
			visit(row+j, j, x, z)
		}
	}
}

// Affine writes Act(z + Y). Y may be nil.
func (s Rows) Affine(out []float32) {
	if hasSIMD() {
		s.run(widest(affineSIMD, affineAVX512), out, len(s.X))
		return
	}
	s.eachRun(func(i, _ int, _, z []float32) {
		if s.Y != nil {
			AddScaled(z, 1, s.Y[i:])
		}
		s.Act.apply(z)
		copy(out[i:], z)
	})
}

// Slope writes A g + C X + D.
func (s Rows) Slope(out []float32) {
	if hasSIMD() {
		s.run(widest(slopeSIMD, slopeAVX512), out, len(s.X))
		return
	}
	s.eachRun(func(i, j int, x, g []float32) {
		s.Act.back(g, s.Y[i:])
		out, g := out[i:][:len(x)], g[:len(x)]
		a, c, d := s.A[j:][:len(x)], s.C[j:][:len(x)], s.D[j:][:len(x)]
		for k := range x {
			out[k] = a[k]*g[k] + c[k]*x[k] + d[k]
		}
	})
}

// Sums adds each column's g to the first N of totals, and its g (X - C) to the next N.
func (s Rows) Sums(totals []float32) {
	if hasSIMD() {
		s.run(widest(sumsSIMD, sumsAVX512), totals, 2*s.N)
		return
	}
	s.eachRun(func(i, j int, x, g []float32) {
		s.Act.back(g, s.Y[i:])
		first, second, g, c := totals[j:][:len(x)], totals[s.N+j:][:len(x)], g[:len(x)], s.C[j:][:len(x)]
		for k := range x {
			first[k] += g[k]
			second[k] += g[k] * (x[k] - c[k])
		}
	})
}

// Moments adds each column's X - C to the first N of totals, and its squares to the next N.
func (s Rows) Moments(totals []float32) {
	s.Act = Linear
	if hasSIMD() {
		s.run(widest(momentsSIMD, momentsAVX512), totals, 2*s.N)
		return
	}
	first, second, c := totals[:s.N], totals[s.N:][:s.N], s.C[:s.N]
	for i := 0; i < len(s.X); i += s.N {
		for j, x := range s.X[i:][:s.N] {
			first[j] += x - c[j]
			second[j] += (x - c[j]) * (x - c[j])
		}
	}
}
