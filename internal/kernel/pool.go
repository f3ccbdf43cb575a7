package kernel

// Cells is a square sheet of Side x Side cells, each of which sums the
// responses to a Block x Block patch of a square plane of codes.
type Cells struct {
	Side, Block int
	Width       int // floats in a cell, and in a response
	Stride      int // floats from one code's response to the next
}

func (p Cells) each(cells, table []float32, codes []uint8, visit func(cell, response []float32)) {
	for y := range p.Side * p.Block {
		for x := range p.Side {
			cell := cells[(y/p.Block*p.Side+x)*p.Width:][:p.Width]
			for _, code := range codes[(y*p.Side+x)*p.Block:][:p.Block] {
				visit(cell, table[int(code)*p.Stride:][:p.Width])
			}
		}
	}
}

// Gather adds each code's response in table to its cell.
func Gather(p Cells, cells, table []float32, codes []uint8) {
	if !p.run(gathers[p.Block], cells, table, codes) {
		gather(p, cells, table, codes)
	}
}

func gather(p Cells, cells, table []float32, codes []uint8) {
	p.each(cells, table, codes, add)
}

// Scatter adds each cell to the responses of its codes: the transpose of [Gather].
func Scatter(p Cells, cells, table []float32, codes []uint8) {
	if !p.run(scatters[p.Block], cells, table, codes) {
		scatter(p, cells, table, codes)
	}
}

func scatter(p Cells, cells, table []float32, codes []uint8) {
	p.each(cells, table, codes, func(cell, response []float32) { add(response, cell) })
}

func add(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += v
	}
}

type patchKernel func(cells, table []float32, codes []uint8, side, stride int)

var (
	gathers  = map[int]patchKernel{1: gather1SIMD, 2: gather2SIMD, 4: gather4SIMD}
	scatters = map[int]patchKernel{1: scatter1SIMD, 2: scatter2SIMD, 4: scatter4SIMD}
)

// run reports whether there was a kernel for this shape.
func (p Cells) run(kernel patchKernel, cells, table []float32, codes []uint8) bool {
	if !hasSIMD() || kernel == nil || p.Width != 24 {
		return false
	}
	n := p.Side * p.Side
	kernel(cells[:n*p.Width], table[:255*p.Stride+p.Width], codes[:n*p.Block*p.Block], p.Side, p.Stride)
	return true
}
