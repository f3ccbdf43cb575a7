package kernel

// SparseBatch is the number of images that a sparse matrix takes at a time. Each unit
// has a row of that many floats, so that a link is a few whole vectors.
const SparseBatch = 32

// Sparse is a sparse matrix: for each unit, the links that reach it. A head's Out
// and a link's X are the offsets of rows of [SparseBatch] floats.
type Sparse struct {
	Heads []Head
	Links []Link
}

// Converge writes, for each head, the sum over its links of w[W] times the row of x.
func (s Sparse) Converge(out, x, w []float32) {
	if hasSIMD() {
		widest(convergeSIMD, convergeAVX512)(&out[0], &x[0], &w[0], &s.Heads[0].Out, &s.Links[0].X, len(s.Heads))
		return
	}
	for _, h := range s.Heads {
		for j := 0; j < SparseBatch; j += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32 // which the compiler keeps in registers
			for _, link := range s.Links[h.First:][:h.Count] {
				v, by := (*[8]float32)(x[int(link.X)+j:]), w[link.W]
				s0, s1, s2, s3 = s0+by*v[0], s1+by*v[1], s2+by*v[2], s3+by*v[3]
				s4, s5, s6, s7 = s4+by*v[4], s5+by*v[5], s6+by*v[6], s7+by*v[7]
			}
			*(*[8]float32)(out[int(h.Out)+j:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// Correlate is the gradient of Converge's weights. To dw[W] it adds the dot product
// of the link's row of x with its head's row of dy. Along each list, W must rise by ones.
func (s Sparse) Correlate(dw, x, dy []float32) {
	if hasSIMD() {
		widest(correlateSIMD, correlateAVX512)(&dw[0], &x[0], &dy[0], &s.Heads[0].Out, &s.Links[0].X, len(s.Heads))
		return
	}
	for _, h := range s.Heads {
		g := (*[SparseBatch]float32)(dy[h.Out:])
		for _, link := range s.Links[h.First:][:h.Count] {
			var s0, s1, s2, s3 float32
			for j, v := 0, (*[SparseBatch]float32)(x[link.X:]); j <= SparseBatch-4; j += 4 {
				s0, s1, s2, s3 = s0+v[j]*g[j], s1+v[j+1]*g[j+1], s2+v[j+2]*g[j+2], s3+v[j+3]*g[j+3]
			}
			dw[link.W] += s0 + s1 + s2 + s3
		}
	}
}
