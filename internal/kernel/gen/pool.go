package main

import (
	"fmt"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["pool"] = poolKernels }

func poolKernels() {
	for _, block := range []int{1, 2, 4} {
		pool(fmt.Sprint("gather", block, "SIMD"), block, true)
		pool(fmt.Sprint("scatter", block, "SIMD"), block, false)
	}
}

// pool moves sums between cells and table rows, both 24 floats wide.
func pool(name string, block int, gather bool) {
	a.TEXT(name, a.NOSPLIT, "func(cells, table []float32, codes []byte, side, stride int)")
	cells, table, codes := base("cells"), base("table"), base("codes")
	side, stride := number("side"), number("stride")
	a.SHLQ(o.U8(2), stride)
	width := a.GP64()
	a.IMUL3Q(o.U32(block), side, width)
	repeat(side, func() {
		repeat(side, func() {
			var cell [3]reg.VecVirtual
			for v := range cell {
				cell[v] = a.YMM()
				a.VMOVUPS(at(cells, 32*v), cell[v])
			}
			p := clone(codes)
			for range block {
				for x := range block {
					row := a.GP64()
					a.MOVBQZX(at(p, x), row)
					a.IMULQ(stride, row)
					a.ADDQ(table, row)
					for v := range cell {
						if gather {
							a.VADDPS(at(row, 32*v), cell[v], cell[v])
							continue
						}
						t := a.YMM()
						a.VADDPS(at(row, 32*v), cell[v], t)
						a.VMOVUPS(t, at(row, 32*v))
					}
				}
				a.ADDQ(width, p)
			}
			for v := 0; gather && v < len(cell); v++ {
				a.VMOVUPS(cell[v], at(cells, 32*v))
			}
			a.ADDQ(o.U8(96), cells)
			a.ADDQ(o.U8(block), codes)
		})
		for range block - 1 {
			a.ADDQ(width, codes)
		}
	})
	done()
}
