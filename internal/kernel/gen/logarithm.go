package main

import (
	"math"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["logarithm"] = func() {
		s := avx2
		s.addLogs()
		s.exp()
	}
}

func (s isa) addLogs() {
	s.text("addLogs", "sums, x *float32, weights []float32, n int, c float32")
	sums, x, c, sweep := number("sums"), number("x"), s.everyLane("c"), s.sweep()
	each(length("weights"), 1, func(row reg.Register) {
		weight := s.broadcast(indexed(base("weights"), row, 4))
		sweep(func(p part, j reg.Register) {
			log := s.log(s.of(a.VADDPS, p.load(indexed(x, j, 4)), c))
			p.add(s.of(a.VMULPS, log, weight), indexed(sums, j, 4))
		})
		advance(sums, "n")
		advance(x, "n")
	})
	done()
}

// log is n ln 2 + 2 artanh(t), where x = 2ⁿ m for m from √½ to √2, and t = (m - 1)/(m + 1). NaN stays so.
func (s isa) log(x vector) vector {
	bits := func(b uint32) vector { return s.constant(math.Float32frombits(b)) }
	const mantissa, bias = 23, 127
	least, one := math.Float32bits(math.Sqrt2/2), s.constant(1)
	n := s.of(a.VPADDD, x, bits(math.Float32bits(1)-least))
	m := s.of(a.VPADDD, s.of(a.VANDPS, n, bits(1<<mantissa-1)), bits(least))
	a.VPSRLD(o.U8(mantissa), n, n)
	a.VCVTDQ2PS(n, n)
	t := s.of(a.VDIVPS, s.of(a.VSUBPS, m, one), s.of(a.VADDPS, m, one))
	square, series := s.of(a.VMULPS, t, t), s.constant(2.0/7)
	for _, c := range []float32{2.0 / 5, 2.0 / 3, 2} {
		a.VFMADD213PS(s.constant(c), square, series)
	}
	a.VFMADD213PS(s.of(a.VSUBPS, x, x), t, series)
	a.VFMADD231PS(s.of(a.VSUBPS, n, s.constant(bias)), s.constant(math.Ln2), series)
	return series
}

func (s isa) exp() {
	s.text("exp", "dst, x *float32, n int, c float32")
	dst, x, c := number("dst"), number("x"), s.everyLane("c")
	s.sweep()(func(p part, j reg.Register) {
		negative := s.of(a.VSUBPS, s.zero(), p.load(indexed(x, j, 4)))
		p.store(s.of(a.VADDPS, spot{part: p}.decay(negative), c), indexed(dst, j, 4))
	})
	done()
}
