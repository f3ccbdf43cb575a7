package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["phase"] = phasedPower }

// phasedPower takes eight steps at a time. It is given the last of the spectra, which are row floats apart.
func phasedPower() {
	s := avx2
	s.text("phasedPower", "first, second, cos, sin, last []float32, terms, row int")
	// multiplyAdd adds x y to sum. Each is a real and an imaginary part.
	multiplyAdd := func(sum, x, y [2]vector) [2]vector {
		a.VFMADD231PS(x[0], y[0], sum[0])
		a.VFMADD231PS(x[0], y[1], sum[1])
		a.VFNMADD231PS(x[1], y[1], sum[0])
		a.VFMADD231PS(x[1], y[0], sum[1])
		return sum
	}
	assign := func(to, from [2]vector) {
		a.VMOVAPS(from[0], to[0])
		a.VMOVAPS(from[1], to[1])
	}
	row, back := number("row"), number("row")
	a.NEGQ(back)
	cover(length("first"), 8, func(j reg.Register) {
		of := func(name string) o.Mem { return indexed(base(name), j, 4) }
		by, z := [2]vector{loadYMM(of("cos")), loadYMM(of("sin"))}, [2]vector{s.constant(1), s.zero()}
		first, second, f := s.zero(), s.zero(), s.zero()
		each(row, 2, func(i reg.Register) {
			assign(z, multiplyAdd([2]vector{s.zero(), s.zero()}, z, by))
			p, term := [2]vector{s.zero(), s.zero()}, sum(indexed(base("last"), i, 4))
			repeat(number("terms"), func() {
				assign(p, multiplyAdd([2]vector{s.broadcast(at(term, 0)), s.broadcast(at(term, 4))}, p, z))
				a.LEAQ(indexed(term, back, 4), term)
			})
			power := s.of(a.VMULPS, p[0], p[0])
			a.VFMADD231PS(p[1], p[1], power)
			a.VADDPS(s.constant(1), f, f)
			a.VADDPS(power, first, first)
			a.VFMADD231PS(f, power, second)
		})
		a.VMOVUPS(first, of("first"))
		a.VMOVUPS(second, of("second"))
	})
	done()
}
