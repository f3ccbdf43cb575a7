package main

import (
	a "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["update"] = eachISA(isa.update) }

// update is kernel.Update, with every product rounded as the plain loop rounds it.
func (s isa) update() {
	s.text("update", "w, grad, m, v, rule *float32, n, adaptive int")
	const decay, shrink, keepM, addM, keepV, addV, scaleV, epsilon, rate = 0, 1, 2, 3, 4, 5, 6, 7, 8
	rule, ws, grad, ms, vs := number("rule"), number("w"), number("grad"), number("m"), number("v")
	coefficient := func(i int) vector { return s.broadcast(at(rule, 4*i)) }
	times := func(i int, x vector) vector { return s.of(a.VMULPS, coefficient(i), x) }
	s.sweep()(func(p part, j reg.Register) {
		w := p.load(indexed(ws, j, 4))
		g := s.of(a.VADDPS, p.load(indexed(grad, j, 4)), times(decay, w))
		step := s.of(a.VADDPS, times(keepM, p.load(indexed(ms, j, 4))), times(addM, g))
		p.store(step, indexed(ms, j, 4))
		given("adaptive", func(reg.Register) {
			v := s.of(a.VADDPS, times(keepV, p.load(indexed(vs, j, 4))), s.of(a.VMULPS, times(addV, g), g))
			p.store(v, indexed(vs, j, 4))
			a.VSQRTPS(v, v)
			a.VDIVPS(s.of(a.VADDPS, times(scaleV, v), coefficient(epsilon)), step, step)
		})
		p.store(s.of(a.VSUBPS, w, s.of(a.VADDPS, times(shrink, w), times(rate, step))), indexed(ws, j, 4))
	})
	done()
}
