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
	z, n := number("z"), number("n")
	each(n, s.lanes, func(j reg.Register) { a.VMOVUPS(s.constant(1), indexed(z, j, 4)) })
	s.eachSynapse(func(synapse, offset reg.Register, clamp bool) {
		x := sum(indexed(number("x"), offset, 4))
		s.eachRun(n, func(j reg.Register, vectors int) {
			for v, d := range s.reciprocals(synapse, indexed(x, j, 4), vectors, clamp) {
				product := indexed(z, j, 4).Offset(s.bytes(v))
				a.VMULPS(product, d, d)
				a.VMOVUPS(d, product)
			}
		})
	})
	each(n, s.lanes, func(j reg.Register) {
		one := s.constant(1)
		a.VDIVPS(indexed(z, j, 4), one, one)
		a.VMOVUPS(one, indexed(z, j, 4))
	})
	done()
}

// branchGradient is kernel.Branch.Gradient.
func (s isa) branchGradient() {
	s.text("branchGradient", "sums, dx, x, dLog *float32, synapses *int32, count, n, clamp int")
	sums, dLogs, n, whole := number("sums"), number("dLog"), number("n"), part{isa: s}
	s.eachSynapse(func(synapse, offset reg.Register, clamp bool) {
		x, dx := sum(indexed(number("x"), offset, 4)), sum(indexed(number("dx"), offset, 4))
		dSlope, dBias := s.zeros(2), s.zero() // two sums halve the longest chain
		s.eachRun(n, func(j reg.Register, vectors int) {
			of := func(array reg.Register, v int) o.Mem { return indexed(array, j, 4).Offset(s.bytes(v)) }
			du := s.reciprocals(synapse, of(x, 0), vectors, clamp)
			for v, d := range du {
				dLog := whole.load(of(dLogs, v))
				du[v] = s.of(a.VSUBPS, dLog, s.of(a.VDIVPS, dLog, d))
			}
			slope := s.broadcast(at(synapse, synapseSlope))
			for v, d := range du {
				a.VADDPS(d, dBias, dBias)
				a.VFMADD231PS(of(x, v), d, dSlope[v%2])
				a.VFMADD213PS(of(dx, v), slope, d)
				whole.store(d, of(dx, v))
			}
		})
		whole.add(s.of(a.VADDPS, dSlope[0], dSlope[1]), at(sums, 0))
		whole.add(dBias, at(sums, s.bytes(1)))
		a.ADDQ(o.U32(s.bytes(2)), sums)
	})
	done()
}

// eachSynapse runs body for each synapse, with the offset of its inputs. It writes it with and without the clamp.
func (s isa) eachSynapse(body func(synapse, offset reg.Register, clamp bool)) {
	choose(number("clamp"), 2, func(clamp int) {
		synapse := number("synapses")
		repeat(number("count"), func() {
			body(synapse, entry(at(synapse, synapseAt)), clamp == 1)
			a.ADDQ(o.U8(synapseSize), synapse)
		})
	})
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
