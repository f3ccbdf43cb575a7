//go:build !purego

package kernel

import (
	"slices"
	"sync"

	"golang.org/x/sys/cpu"
)

// Each wrapper checks the bounds that its assembly trusts, and leaves what is
// too short for a vector to the plain loop.
func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 {
		OnOff, Steps, Count, Span, NextSpike = fastOnOff, fastSteps, fastCount, fastSpan, fastNextSpike
		BlendRows, BlendColumns = fastBlendRows, fastBlendColumns
		Smooth, Ladder, Convolve, Polar = fastSmooth, fastLadder, fastConvolve, fastPolar
		Gather, Scatter, MulAdd = fastGather, fastScatter, fastMulAdd
	}
}

func (w *Windows) checked() []uint8 {
	_ = w.Pix[(w.Channels-1)*w.Plane+2*w.Width+w.N+1+w.Diagonal]
	return w.Pix
}

func fastOnOff(codes []uint8, w Windows, thresholds []uint8) {
	if w.N < 32 {
		onOff(codes, w, thresholds)
		return
	}
	_ = codes[len(thresholds)*w.N-1]
	onOffAVX2(codes, w.checked(), w.N, w.Width, w.Plane, w.Channels, w.Diagonal, thresholds)
}

func fastSteps(w Windows, mask []uint8) (sum, squares int) {
	if w.N < 32 {
		return steps(w, mask)
	}
	const most = 1 << 16 // windows whose squares fit the 32-bit lanes
	block := func(w Windows, mask []uint8) {
		var lanes [16]uint32
		stepsAVX2(&lanes, w.checked(), mask, w.Width, w.Plane, w.Channels, w.Diagonal)
		for i := range 8 {
			sum, squares = sum+int(lanes[i]), squares+int(lanes[8+i])
		}
	}
	whole := w.N &^ 31
	for i := 0; i < whole; i += most {
		block(w.Skip(i), mask[i:min(i+most, whole)])
	}
	var rest [32]uint8
	copy(rest[32-w.N%32:], mask[whole:w.N])
	block(w.Skip(w.N-32), rest[:])
	return sum, squares
}

func fastCount(counts []uint32, codes, mask, centres []uint8, levels int) {
	n := len(codes) &^ 63
	if kernel := countLevelsAVX2; n > 0 {
		if levels == 1 {
			kernel = countAVX2
		}
		kernel(counts[:256*levels], codes[:n], mask[:n], centres[:n], levels)
	}
	count(counts, codes[n:], mask[n:], centres[n:], levels)
}

func fastSpan(pix []uint8) (low, high uint8) {
	if len(pix) < 32 {
		return span(pix)
	}
	var ends [64]uint8
	spanAVX2(&ends, pix)
	return slices.Min(ends[:32]), slices.Max(ends[32:])
}

func fastNextSpike(w Windows, gap uint8) int {
	if w.N < 32 {
		return nextSpike(w, gap)
	}
	return nextSpikeAVX2(w.checked(), w.N, w.Width, int(gap))
}

func fastBlendRows(dst []int16, src []uint8, width int, f Taps) {
	if width < 32 {
		blendRows(dst, src, width, f)
		return
	}
	rows := len(f.First)
	blendRowsAVX2(dst[:rows*width], src[:(int(f.First[rows-1])+f.Taps)*width], width, f.First, f.Weights[:rows*MaxTaps], f.Taps)
}

func fastBlendColumns(dst []uint8, src []int16, rows, width int, f Taps, black, gain int) {
	n := len(f.First)
	if n < 8 {
		blendColumns(dst, src, rows, width, f, black, gain)
		return
	}
	blendColumnsAVX2(dst[:rows*n], src[:rows*width+MaxTaps], rows, width, f.First, f.Weights[:n*MaxTaps], gain, bias(black, gain))
}

func fastSmooth(dst []uint8, w Windows, side, black, gain int) {
	if w.N < 16 {
		smooth(dst, w, side, black, gain)
		return
	}
	centre, edge, corner := taps(side)
	smoothAVX2(dst[:w.N], w.checked(), w.Width, centre*gain, edge*gain, corner*gain, 128-256*black*gain)
}

func fastPolar(angle, coherency, energy, sums []float32) {
	n := len(sums) / 4
	if n < 8 {
		polar(angle, coherency, energy, sums)
		return
	}
	polarAVX2(angle[:n], coherency[:n], energy[:n], sums[:4*n])
}

func fastLadder(out, tables []float32, codes []uint8, n, stride int) {
	rungs := len(tables) / 1024
	if n < 8 {
		ladder(out, tables, codes, n, stride)
		return
	}
	ladderAVX2(out[:4*n], tables, codes[:(rungs-1)*stride+n], n, stride, rungs)
}

func fastConvolve(dst, src, weights []float32, stride int) {
	if len(dst) < 64 {
		convolve(dst, src, weights, stride)
		return
	}
	convolveAVX2(dst, src[:(len(weights)/4-1)*stride+len(dst)], weights, stride)
}

type patchKernel func(cells, table []float32, codes []uint8, side, stride int)

var (
	gathers  = map[int]patchKernel{1: gather1AVX2, 2: gather2AVX2, 4: gather4AVX2}
	scatters = map[int]patchKernel{1: scatter1AVX2, 2: scatter2AVX2, 4: scatter4AVX2}
)

// run reports whether there was a kernel for this shape.
func (p Cells) run(kernel patchKernel, cells, table []float32, codes []uint8) bool {
	if kernel == nil || p.Width != 24 {
		return false
	}
	n := p.Side * p.Side
	kernel(cells[:n*p.Width], table[:255*p.Stride+p.Width], codes[:n*p.Block*p.Block], p.Side, p.Stride)
	return true
}

func fastGather(p Cells, cells, table []float32, codes []uint8) {
	if !p.run(gathers[p.Block], cells, table, codes) {
		gather(p, cells, table, codes)
	}
}

func fastScatter(p Cells, cells, table []float32, codes []uint8) {
	if !p.run(scatters[p.Block], cells, table, codes) {
		scatter(p, cells, table, codes)
	}
}

type gemmKernel func(c, a, b *float32, tiles, k, cRow, aRow, aCol, bRow int)

var (
	fourRows = [...]gemmKernel{gemm4x8AVX2, gemm4x16AVX2, gemm4x24AVX2}
	oneRow   = [...]gemmKernel{gemm1x8AVX2, gemm1x16AVX2, gemm1x24AVX2}
	padding  = sync.Pool{New: func() any { return new([]float32) }}
)

func fastMulAdd(c, a, b Matrix, m, n, k int) {
	_, _, _ = c.Data[(m-1)*c.Row+n-1], a.Data[(m-1)*a.Row+(k-1)*a.Col], b.Data[(k-1)*b.Row+n-1]
	j := 0
	for n-j >= 8 {
		v := min((n-j)/8, 3)
		if (n-j)/8 == 4 {
			v = 2
		}
		if m >= 4 {
			fourRows[v-1](&c.Data[j], &a.Data[0], &b.Data[j], m/4, k, c.Row, a.Row, a.Col, b.Row)
		}
		if i := m &^ 3; i < m {
			oneRow[v-1](&c.Data[i*c.Row+j], &a.Data[i*a.Row], &b.Data[j], m-i, k, c.Row, a.Row, a.Col, b.Row)
		}
		j += 8 * v
	}
	if j == n {
		return
	}
	// The last columns are widened to a whole vector.
	spare := padding.Get().(*[]float32)
	defer padding.Put(spare)
	*spare = append((*spare)[:0], make([]float32, 8*(m+k))...)
	wideC, wideB := Matrix{(*spare)[:8*m], 8, 1}, Matrix{(*spare)[8*m:], 8, 1}
	copyColumns(wideC.Data, c.Data[j:], 8, c.Row, m, n-j)
	copyColumns(wideB.Data, b.Data[j:], 8, b.Row, k, n-j)
	fastMulAdd(wideC, a, wideB, m, 8, k)
	copyColumns(c.Data[j:], wideC.Data, c.Row, 8, m, n-j)
}

func copyColumns(dst, src []float32, dstRow, srcRow, rows, columns int) {
	for j := range columns {
		for i := range rows {
			dst[i*dstRow+j] = src[i*srcRow+j]
		}
	}
}
