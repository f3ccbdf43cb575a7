package kernel

import "slices"

// Lists give, for each pixel of an output, the pixels of an input that feed it.
// Every channel is treated alone, as in pooling and depthwise convolution.
type Lists struct {
	Heads []Head
	Links []Link
	N     int // channels
}

// A Head is an output pixel's offset, and its stretch of the links.
type Head struct{ Out, First, Count int32 }

// A Link is an input pixel's offset, and that of its weights.
type Link struct{ X, W int32 }

func (l Lists) of(h Head) []Link { return l.Links[h.First:][:h.Count] }

// Weigh finishes, for each head, the sum over its links of x w.
func (l Lists) Weigh(out, x, w []float32, f Finish) {
	if hasSIMD() && len(l.Links) > 0 {
		body, most := widest(weighSIMD, weighAVX512), 4*Lanes()
		for j := 0; j < l.N; j += most {
			body(&out[j], &x[j], &w[j], &l.Heads[0].Out, &l.Links[0].X, len(l.Heads), min(most, l.N-j),
				at(f.Scale, j, l.N), at(f.Bias, j, l.N), at(f.Addend, j, l.N), flag(f.Rectify))
		}
		return
	}
	var buffer [256]float32
	for _, h := range l.Heads {
		for j := 0; j < l.N; j += len(buffer) {
			sums := buffer[:min(len(buffer), l.N-j)]
			clear(sums)
			for _, link := range l.of(h) {
				x, w := x[int(link.X)+j:][:len(sums)], w[int(link.W)+j:][:len(sums)]
				for c := range sums {
					sums[c] += x[c] * w[c]
				}
			}
			f.store(out, int(h.Out), j, sums)
		}
	}
}

// Maximum writes the largest x of each list, which must not be empty.
func (l Lists) Maximum(out, x []float32) {
	if hasSIMD() {
		body, most := widest(maximumSIMD, maximumAVX512), 4*Lanes()
		for j := 0; j < l.N; j += most {
			body(&out[j], &x[j], &l.Heads[0].Out, &l.Links[0].X, len(l.Heads), min(most, l.N-j))
		}
		return
	}
	for _, h := range l.Heads {
		top := out[h.Out:][:l.N]
		copy(top, x[l.Links[h.First].X:])
		for _, link := range l.of(h)[1:] {
			for c, v := range x[link.X:][:len(top)] {
				top[c] = max(top[c], v)
			}
		}
	}
}

// Route is the gradient of Maximum: each dy goes to the first x of its list that
// equals y, and zero to the others. It adds to dx if asked, as it must where
// lists overlap.
func (l Lists) Route(dx, x, y, dy []float32, add bool) {
	if hasSIMD() {
		body := widest(routeSIMD, routeAVX512)
		body(&dx[0], &x[0], &y[0], &dy[0], &l.Heads[0].Out, &l.Links[0].X, len(l.Heads), l.N, flag(add))
		return
	}
	for _, h := range l.Heads {
		links := l.of(h)
		for i := 0; !add && i < len(links); i++ {
			clear(dx[links[i].X:][:l.N])
		}
		for c, top := range y[h.Out:][:l.N] {
			for _, link := range links {
				if i := int(link.X) + c; x[i] == top {
					dx[i] += dy[int(h.Out)+c]
					break
				}
			}
		}
	}
}

// Winners writes the W of the first link of each list whose x equals y, or 0 if none does.
func (l Lists) Winners(out []int32, x, y []float32) {
	if hasSIMD() {
		widest(winnersSIMD, winnersAVX512)(&out[0], &x[0], &y[0], &l.Heads[0].Out, &l.Links[0].X, len(l.Heads), l.N)
		return
	}
	for _, h := range l.Heads {
		winners, tops := out[h.Out:][:l.N], y[h.Out:][:l.N]
		clear(winners)
		for _, link := range slices.Backward(l.of(h)) {
			for c, v := range x[link.X:][:l.N] {
				if v == tops[c] {
					winners[c] = link.W
				}
			}
		}
	}
}

// Patches are rectangles of X, each with a gain. Only every Step-th of the
// corners and gains is taken.
type Patches struct {
	X, Gains      []float32
	Corners       []int32
	Step          int
	Rows, N, XRow int
}

// Add adds each patch, times its gain, to out, [Rows, N].
func (p Patches) Add(out []float32) {
	if !hasSIMD() {
		for i := 0; i < len(p.Corners); i += p.Step {
			for r, gain := 0, p.Gains[i]; gain != 0 && r < p.Rows; r++ {
				AddScaled(out[r*p.N:][:p.N], gain, p.X[int(p.Corners[i])+r*p.XRow:])
			}
		}
		return
	}
	const rows = 5 // that the bodies take at a time
	body, count := widest(patchesSIMD, patchesAVX512), (len(p.Corners)+p.Step-1)/p.Step
	for r := 0; r < p.Rows; r += rows {
		for j := 0; j < p.N; j += Lanes() {
			body(at(out, r*p.N+j, p.Rows*p.N), &p.X[r*p.XRow+j], at(p.Gains, 0, len(p.Corners)), &p.Corners[0],
				count, p.Step, min(rows, p.Rows-r), min(Lanes(), p.N-j), p.N, p.XRow)
		}
	}
}
