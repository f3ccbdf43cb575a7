package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["branch"] = eachISA(isa.branchProduct, isa.branchGradient) }

// The layout of a kernel.synapse, in bytes.
const (
	synapseAt = 4 * iota
	synapseSlope
	synapseScale
	synapseShift
	synapseSize
)

// interleaved is the number of vectors whose instructions alternate. One synapse is a chain some
// 35 cycles long, and the processor's scheduler alone cannot overlap enough of them.
const interleaved = 4

// branchProduct is kernel.Branch.Product.
func (s isa) branchProduct() {
	s.text("branchProduct", "z, x *float32, synapses *int32, count, n, clamp int")
	z, n, synapse := number("z"), number("n"), number("synapses")
	each(n, s.lanes, func(j reg.Register) { a.VMOVUPS(s.constant(1), indexed(z, j, 4)) })
	choose(number("clamp"), 2, func(clamp int) {
		repeat(number("count"), func() {
			x := inputsOf(synapse, "x")
			s.eachRun(n, func(j reg.Register, vectors int) {
				for v, d := range s.reciprocals(synapse, indexed(x, j, 4), vectors, clamp == 1) {
					product := indexed(z, j, 4).Offset(s.bytes(v))
					a.VMULPS(product, d, d)
					a.VMOVUPS(d, product)
				}
			})
			a.ADDQ(o.U8(synapseSize), synapse)
		})
	})
	each(n, s.lanes, func(j reg.Register) {
		one := s.constant(1)
		a.VDIVPS(indexed(z, j, 4), one, one)
		a.VMOVUPS(one, indexed(z, j, 4))
	})
	done()
}

// branchGradient is kernel.Branch.Gradient. Each sweep uses one synapse's reciprocals, which wait in
// the scratch, while it computes the next one's. Two short chains overlap better than one long one.
func (s isa) branchGradient() {
	s.text("branchGradient", "sums, dx, x, dLog, scratch *float32, synapses *int32, count, n, clamp int")
	sums, dLogs, scratch, n := number("sums"), number("dLog"), number("scratch"), number("n")
	synapse, whole := number("synapses"), part{isa: s}
	of := func(array, j reg.Register, v int) o.Mem { return indexed(array, j, 4).Offset(s.bytes(v)) }
	type stage func(j reg.Register, vectors int)

	prepare := func(synapse reg.Register, clamp bool) stage {
		x := inputsOf(synapse, "x")
		return func(j reg.Register, vectors int) {
			for v, d := range s.reciprocals(synapse, of(x, j, 0), vectors, clamp) {
				whole.store(d, of(scratch, j, v))
			}
		}
	}
	sweep := func(next stage) {
		x, dx := inputsOf(synapse, "x"), inputsOf(synapse, "dx")
		dSlope, dBias := s.zeros(2), s.zero() // two sums halve the longest chain
		s.eachRun(n, func(j reg.Register, vectors int) {
			slope := s.broadcast(at(synapse, synapseSlope))
			for v := range vectors {
				dLog, du := whole.load(of(dLogs, j, v)), s.vector()
				a.VDIVPS(of(scratch, j, v), dLog, du)
				a.VSUBPS(du, dLog, du)
				a.VADDPS(du, dBias, dBias)
				a.VFMADD231PS(of(x, j, v), du, dSlope[v%2])
				a.VFMADD213PS(of(dx, j, v), slope, du)
				whole.store(du, of(dx, j, v))
			}
			next(j, vectors)
		})
		whole.add(s.of(a.VADDPS, dSlope[0], dSlope[1]), at(sums, 0))
		whole.add(dBias, at(sums, s.bytes(1)))
		a.ADDQ(o.U32(s.bytes(2)), sums)
		a.ADDQ(o.U8(synapseSize), synapse)
	}

	choose(number("clamp"), 2, func(clamp int) {
		s.eachRun(n, prepare(synapse, clamp == 1))
		others := number("count")
		a.DECQ(others)
		unless(a.JEQ, func() {
			repeat(others, func() { sweep(prepare(sum(at(synapse, synapseSize)), clamp == 1)) })
		})
	})
	sweep(func(reg.Register, int) {})
	done()
}

// inputsOf returns the address of a synapse's run in the named array.
func inputsOf(synapse reg.Register, array string) reg.Register {
	return sum(indexed(number(array), entry(at(synapse, synapseAt)), 4))
}

// eachRun covers n floats, a whole number of vectors, with interleaved runs and then single vectors.
func (s isa) eachRun(n reg.Register, body func(j reg.Register, vectors int)) {
	j := a.GP64()
	a.XORQ(j, j)
	for _, vectors := range []int{interleaved, 2, 1} {
		last, top := sum(at(n, -vectors*s.lanes)), label()
		a.CMPQ(j, last)
		unless(a.JGT, func() {
			a.Label(string(top))
			body(j, vectors)
			a.ADDQ(o.U32(vectors*s.lanes), j)
			a.CMPQ(j, last)
			a.JLE(top)
		})
	}
}

// reciprocals is kernel.synapse.reciprocal for the vectors from x on.
func (s isa) reciprocals(synapse reg.Register, x o.Mem, vectors int, clamp bool) []vector {
	t, n, p := make([]vector, vectors), make([]vector, vectors), make([]vector, vectors)
	step := func(constant float32, body func(v int, c vector)) {
		c := s.constant(constant)
		for v := range vectors {
			body(v, c)
		}
	}
	scale, shift := s.broadcast(at(synapse, synapseScale)), s.broadcast(at(synapse, synapseShift))
	for v := range vectors {
		t[v] = part{isa: s}.load(x.Offset(s.bytes(v)))
		a.VFMADD213PS(shift, scale, t[v])
	}
	if clamp { // in this order, NaN passes
		step(126, func(v int, c vector) { a.VMINPS(t[v], c, t[v]) })
		step(-126, func(v int, c vector) { a.VMAXPS(t[v], c, t[v]) })
	}
	const exponentBias = 127
	biased := s.constant(rounder + exponentBias)
	for v := range vectors {
		n[v] = s.of(a.VADDPS, t[v], biased)
	}
	for v := range vectors {
		a.VSUBPS(s.of(a.VSUBPS, n[v], biased), t[v], t[v])
	}
	step(5.84297459, func(v int, c vector) { p[v] = s.of(a.VADDPS, t[v], c) })
	for _, coefficient := range []float32{25.1039589, 72.4257495, 104.492016} {
		step(coefficient, func(v int, c vector) { a.VFMADD213PS(c, t[v], p[v]) })
	}
	step(1, func(v int, one vector) {
		a.VPSLLD(o.U8(23), n[v], n[v])
		a.VFMADD213PS(one, n[v], p[v])
	})
	return p
}
