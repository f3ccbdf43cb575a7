package main

import (
	"math"
	"slices"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["rows"] = eachISA(isa.rowKernels) }

// The values of kernel.Activation.
const (
	actLinear = iota
	actReLU
	actSiLU
	actSigmoid
	activations
)

// A spot is one vector of a kernel.Rows.
type spot struct {
	part
	arrays map[string]reg.Register
	j      reg.Register
	act    int
	held   map[float32]vector // constants that stay in registers
}

func (c spot) at(name string) o.Mem   { return indexed(c.arrays[name], c.j, 4) }
func (c spot) get(name string) vector { return c.load(c.at(name)) }

// z is a x + b.
func (c spot) z(x vector) vector {
	z := c.get("b")
	a.VFMADD231PS(c.get("a"), x, z)
	return z
}

// g is y times the activation's slope at z.
func (c spot) g(x vector) vector {
	y := c.get("y")
	if c.act == actLinear {
		return y
	}
	z := c.z(x)
	if c.act == actReLU {
		return c.keep(y, z, whereGreater, c.zero())
	}
	sigma, one := c.sigmoid(z), c.fixed(1)
	slope := c.of(a.VSUBPS, one, sigma)
	if c.act == actSiLU {
		a.VFMADD213PS(one, z, slope)
	}
	return c.of(a.VMULPS, c.of(a.VMULPS, y, sigma), slope)
}

// total adds u and v to the two rows of out.
func (c spot) total(u, v vector) {
	c.add(u, c.at("out"))
	c.add(v, indexed(sum(c.at("out")), number("n"), 4))
}

func (s isa) rowKernels() {
	s.rowKernel("affine", activations, true, func(c spot) {
		z := c.z(c.get("x"))
		given("y", func(reg.Register) { a.VADDPS(c.get("y"), z, z) })
		switch c.act {
		case actReLU:
			a.VMAXPS(z, s.zero(), z)
		case actSiLU:
			a.VMULPS(c.sigmoid(z), z, z)
		case actSigmoid:
			z = c.sigmoid(z)
		}
		c.store(z, c.at("out"))
	})
	s.rowKernel("slope", activations, true, func(c spot) {
		x := c.get("x")
		g, out := c.g(x), c.get("d")
		a.VFMADD231PS(c.get("c"), x, out)
		a.VFMADD231PS(c.get("a"), g, out)
		c.store(out, c.at("out"))
	})
	s.rowKernel("sums", activations, false, func(c spot) {
		x := c.get("x")
		g := c.g(x)
		c.total(g, s.of(a.VMULPS, g, s.of(a.VSUBPS, x, c.get("c"))))
	})
	s.rowKernel("moments", 1, false, func(c spot) {
		t := s.of(a.VSUBPS, c.get("x"), c.get("c"))
		c.total(t, s.of(a.VMULPS, t, t))
	})
}

// rowKernel writes a kernel whose output has a row for each of x, if it maps, or else totals.
func (s isa) rowKernel(name string, variants int, maps bool, body func(spot)) {
	s.text(name, "out, x, y, a, b, c, d *float32, rows, n, act int")
	arrays, sweep := map[string]reg.Register{}, s.sweep()
	for _, name := range []string{"out", "x", "y", "a", "b", "c", "d"} {
		arrays[name] = number(name)
	}
	choose(number("act"), variants, func(act int) {
		held := map[float32]vector{}
		if act >= actSiLU {
			constants := slices.Concat(series, []float32{60, -60, rounder, -math.Log2E, math.Ln2})
			if !s.masks() { // AVX2 has too few registers for all
				constants = series
			}
			for _, x := range constants {
				held[x] = s.constant(x)
			}
		}
		repeat(number("rows"), func() {
			sweep(func(p part, j reg.Register) { body(spot{p, arrays, j, act, held}) })
			advance(arrays["x"], "n")
			advance(arrays["y"], "n")
			if maps {
				advance(arrays["out"], "n")
			}
		})
	})
	done()
}

// fixed returns a constant, which must not be changed.
func (c spot) fixed(x float32) vector {
	if v, ok := c.held[x]; ok {
		return v
	}
	return c.constant(x)
}

// Adding rounder leaves a whole number in the low bits.
const rounder = 3 << 22

// series is that of exp(-r), highest power first.
var series = []float32{1.0 / 720, -1.0 / 120, 1.0 / 24, -1.0 / 6, 0.5, -1, 1}

func (c spot) sigmoid(z vector) vector {
	decay, one := c.decay(z), c.fixed(1)
	return c.of(a.VDIVPS, one, c.of(a.VADDPS, one, decay))
}

// decay is exp(-z), as 2ⁿ exp(-r), where z = r - n ln 2 for a whole n.
func (c spot) decay(z vector) vector {
	r := c.of(a.VMAXPS, c.fixed(-60), c.of(a.VMINPS, c.fixed(60), z))
	n, e, shift := c.vector(), c.vector(), c.fixed(rounder)
	a.VMOVAPS(shift, n)
	a.VFMADD231PS(c.fixed(-math.Log2E), r, n)
	a.VFMADD231PS(c.of(a.VSUBPS, n, shift), c.fixed(math.Ln2), r)
	a.VMOVAPS(c.fixed(series[0]), e)
	for _, x := range series[1:] {
		a.VFMADD213PS(c.fixed(x), r, e)
	}
	a.VPSLLD(o.U8(23), n, n)
	return c.of(a.VPADDD, e, n)
}
