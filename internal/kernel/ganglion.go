package kernel

import "math"

// The loops over rows of floats that feed a map's dendrites. NaN stands for a pixel that is not known. Each adds
// the two diagonals of a block apart, so that a turned or mirrored picture gives the same bits.

// BlockMean is the mean of the known pixels of each 2x2 block. upper and lower are one longer than dst.
func BlockMean(dst, upper, lower []float32) {
	upper, lower = upper[:len(dst)+1], lower[:len(dst)+1]
	if hasSIMD() && len(dst) >= 8 {
		blockMeanSIMD(dst, upper, lower)
		return
	}
	for i := range dst {
		block, count := [4]float32{upper[i], lower[i+1], upper[i+1], lower[i]}, float32(4)
		for j, v := range block {
			if v != v {
				block[j], count = 0, count-1
			}
		}
		dst[i] = ((block[0] + block[1]) + (block[2] + block[3])) / count
	}
}

// BlockContrast is sqrt(|a - d| + |b - c|) for the diagonals ad and bc of each 2x2 block.
func BlockContrast(dst, upper, lower []float32) {
	upper, lower = upper[:len(dst)+1], lower[:len(dst)+1]
	if hasSIMD() && len(dst) >= 8 {
		blockContrastSIMD(dst, upper, lower)
		return
	}
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(abs32(upper[i]-lower[i+1]) + abs32(upper[i+1]-lower[i]))))
	}
}

func abs32(x float32) float32 { return float32(math.Abs(float64(x))) }

// RoundingNoise is the share of a pixel's value below which a difference may come from rounding: 8 of float32's steps.
const RoundingNoise = 0x1p-20

// SignedCodes compares each of a row's pixels with its [Ring] of neighbours. pix starts above and left of the first,
// and its rows are width apart. For threshold t and pixel x, with limit = thresholds[t] contrast[x]:
//
//	bit i of codes[2t stride + x]       is neighbour i - centre > limit     (ON)
//	bit i of codes[(2t + 1) stride + x] is neighbour i - centre < -limit    (OFF)
func SignedCodes(codes []uint8, stride int, pix []float32, width int, contrast, thresholds []float32) {
	_, _ = codes[(2*len(thresholds)-1)*stride+len(contrast)-1], pix[2*width+len(contrast)+1]
	if hasSIMD() && len(contrast) >= 8 {
		body := signedCodesSIMD
		if len(contrast) >= 16 {
			body = widest(body, signedCodesAVX512)
		}
		body(codes, stride, pix, width, contrast, thresholds, RoundingNoise)
		return
	}
	for x, c := range contrast {
		centre := width + 1 + x
		var differences [8]float32
		for i, n := range Ring {
			differences[i] = pix[centre+n[1]*width+n[0]] - pix[centre]
		}
		for t, threshold := range thresholds {
			limit := float32(threshold*c) + float32(RoundingNoise*abs32(pix[centre]))
			var on, off int
			for i, d := range differences {
				on |= flag(d > limit) << i
				off |= flag(d < -limit) << i
			}
			codes[2*t*stride+x], codes[(2*t+1)*stride+x] = uint8(on), uint8(off)
		}
	}
}

// ResponseGroup is the number of somas whose responses a [Pooling] takes together.
const ResponseGroup = 16

// A Pooling is a row of cells, each of which sums the responses to a 2x2 block of codes in every bank.
type Pooling struct {
	Cells      []float32 // a [ResponseGroup] for each cell, CellStride apart
	Table      []float32 // [Banks, 256, ResponseGroup]
	Codes      []uint8   // for each bank, Plane apart, two rows of 2 N
	N, Banks   int
	CellStride int
	Plane      int
}

func (p Pooling) check() {
	_, _ = p.Cells[(p.N-1)*p.CellStride+ResponseGroup-1], p.Table[p.Banks*256*ResponseGroup-1]
	_ = p.Codes[(p.Banks-1)*p.Plane+4*p.N-1]
}

// each visits cell x's responses.
func (p Pooling) each(x int, visit func(cell, response *[ResponseGroup]float32)) {
	cell := (*[ResponseGroup]float32)(p.Cells[x*p.CellStride:])
	for bank := range p.Banks {
		for _, offset := range [4]int{0, 1, 2 * p.N, 2*p.N + 1} {
			code := int(p.Codes[bank*p.Plane+2*x+offset])
			visit(cell, (*[ResponseGroup]float32)(p.Table[(bank*256+code)*ResponseGroup:]))
		}
	}
}

// Sum writes the cells.
func (p Pooling) Sum() {
	if p.check(); hasSIMD() {
		widest(poolingSumSIMD, poolingSumAVX512)(p.Cells, p.Table, p.Codes, p.N, p.Banks, p.CellStride, p.Plane)
		return
	}
	for x := range p.N {
		clear(p.Cells[x*p.CellStride:][:ResponseGroup])
		p.each(x, addGroup)
	}
}

// Spread adds each cell to its responses in the table: the transpose of Sum.
func (p Pooling) Spread() {
	if p.check(); hasSIMD() {
		widest(poolingSpreadSIMD, poolingSpreadAVX512)(p.Cells, p.Table, p.Codes, p.N, p.Banks, p.CellStride, p.Plane)
		return
	}
	for x := range p.N {
		p.each(x, func(cell, response *[ResponseGroup]float32) { addGroup(response, cell) })
	}
}

func addGroup(dst, src *[ResponseGroup]float32) {
	for i, v := range src {
		dst[i] += v
	}
}
