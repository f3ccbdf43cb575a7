package main

import (
	"fmt"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["gemm"] = gemmKernels }

func gemmKernels() {
	for _, rows := range []int{1, 4} {
		for vectors := 1; vectors <= 3; vectors++ {
			gemm(rows, vectors)
		}
	}
	gemm(8, 1)
	addScaled()
}

// addScaled rounds each product, as the plain loop does on amd64.
func addScaled() {
	s := avx2
	s.text("addScaled", "sums, x *float32, n int, gain float32")
	sums, x, gain := number("sums"), number("x"), s.everyLane("gain")
	s.sweep()(func(p part, j reg.Register) {
		p.add(s.of(a.VMULPS, p.load(indexed(x, j, 4)), gain), indexed(sums, j, 4))
	})
	done()
}

// gemm adds A B to a strip of C, a tile of rows x 8*vectors at a time.
func gemm(rows, vectors int) {
	a.TEXT(fmt.Sprintf("gemm%dx%dSIMD", rows, 8*vectors), a.NOSPLIT,
		"func(c, a, b *float32, tiles, k, cRow, aRow, aCol, bRow int)")
	c, left, k := number("c"), number("a"), number("k")
	cRow, aRow, aCol, bRow := number("cRow"), number("aRow"), number("aCol"), number("bRow")
	for _, stride := range []reg.Register{cRow, aRow, aCol, bRow} {
		a.SHLQ(o.U8(2), stride)
	}
	aRow3 := sum(indexed(aRow, aRow, 2))
	repeat(number("tiles"), func() {
		tile, p := make([][3]reg.VecVirtual, rows), clone(c)
		for r := range tile {
			for v := range vectors {
				tile[r][v] = a.YMM()
				a.VMOVUPS(at(p, 32*v), tile[r][v])
			}
			a.ADDQ(cRow, p)
		}
		quartets, pb := []reg.Register{clone(left)}, number("b") // where each four rows of A are
		if rows > 4 {
			quartets = append(quartets, sum(indexed(left, aRow, 4)))
		}
		repeat(k, func() {
			var b [3]reg.VecVirtual
			for v := range vectors {
				b[v] = a.YMM()
				a.VMOVUPS(at(pb, 32*v), b[v])
			}
			var column []o.Mem
			for _, pa := range quartets {
				column = append(column, at(pa, 0), indexed(pa, aRow, 1), indexed(pa, aRow, 2), indexed(pa, aRow3, 1))
			}
			for r, m := range column[:rows] {
				x := a.YMM()
				a.VBROADCASTSS(m, x)
				for v := range vectors {
					a.VFMADD231PS(x, b[v], tile[r][v])
				}
			}
			for _, pa := range quartets {
				a.ADDQ(aCol, pa)
			}
			a.ADDQ(bRow, pb)
		})
		for r := range tile {
			for v := range vectors {
				a.VMOVUPS(tile[r][v], at(c, 32*v))
			}
			a.ADDQ(cRow, c)
		}
		a.LEAQ(indexed(left, aRow, uint8(rows)), left)
	})
	done()
}
