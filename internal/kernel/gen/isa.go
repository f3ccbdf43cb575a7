package main

import (
	"fmt"
	"math"
	"slices"
	"sync"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachISA returns a family that writes its kernels once for each width of vector.
func eachISA(kernels ...func(isa)) func() {
	return func() {
		for _, s := range []isa{avx2, avx512} {
			for _, write := range kernels {
				write(s)
			}
		}
	}
}

// laneNumbers is the address of 0, 1, ... 15.
var laneNumbers = sync.OnceValue(func() o.Mem {
	numbers := a.GLOBL("laneNumbers", a.RODATA|a.NOPTR)
	for i := range 16 {
		a.DATA(4*i, o.U32(i))
	}
	return numbers
})

// An isa is an instruction set.
type isa struct {
	name   string
	lanes  int // floats in a vector
	widest int // vectors in a row of a register tile
}

var (
	avx2   = isa{portable, 8, 2}
	avx512 = isa{"AVX512", 16, 4}
	bfloat = isa{"BF16", 16, 4} // AVX-512 with its instructions for bfloat16
)

type vector = reg.VecVirtual

func (s isa) text(name, params string) {
	a.TEXT(name+s.name, 0, "func("+params+")")
	a.Pragma("noescape")
}

func (s isa) masks() bool { return s.lanes == 16 }

// bytes is the size of n vectors.
func (s isa) bytes(n int) int { return 4 * s.lanes * n }

func (s isa) vector() vector {
	if s.masks() {
		return a.ZMM()
	}
	return a.YMM()
}

func (s isa) zero() vector {
	v := s.vector()
	a.VXORPS(v, v, v)
	return v
}

func (s isa) broadcast(m o.Mem) vector {
	v := s.vector()
	a.VBROADCASTSS(m, v)
	return v
}

// everyLane returns a vector with a float32 parameter in every lane. It does without a.Load, which writes SSE.
func (s isa) everyLane(name string) vector {
	parameter, err := a.Param(name).Resolve()
	check(err)
	one, v := a.XMM(), s.vector()
	a.VMOVSS(parameter.Addr, one)
	a.VBROADCASTSS(one, v)
	return v
}

var floatData = map[float32]o.Mem{}

func (s isa) constant(x float32) vector {
	if _, ok := floatData[x]; !ok {
		floatData[x] = a.ConstData(fmt.Sprint("float", len(floatData)), o.U32(math.Float32bits(x)))
	}
	return s.broadcast(floatData[x])
}

// of returns a new vector holding x op y.
func (s isa) of(op func(...o.Op), x, y vector) vector {
	v := s.vector()
	op(y, x, v)
	return v
}

// The predicates of VCMPPS.
const (
	whereEqual   = 0x00
	whereGreater = 0x1e
)

// keep returns v where x compares so with y, and zero elsewhere.
func (s isa) keep(v, x vector, predicate uint8, y vector) vector {
	kept := s.vector()
	if s.masks() {
		k := a.K()
		a.VCMPPS(o.U8(predicate), y, x, k)
		a.VMOVUPS_Z(v, k, kept)
	} else {
		a.VCMPPS(o.U8(predicate), y, x, kept)
		a.VANDPS(v, kept, kept)
	}
	return kept
}

// A part is the first lanes of a vector: all of them, if it has no mask.
type part struct {
	isa
	mask reg.Register
	// whole, if set, is nonzero where the mask covers every lane. AVX2's masked
	// stores are slow on some processors.
	whole *o.Mem
}

// first returns the part with n lanes.
func (s isa) first(n reg.Register) part {
	v, numbers := s.vector(), laneNumbers()
	a.VMOVQ(n, v.AsX())
	a.VPBROADCASTD(v.AsX(), v)
	p := part{isa: s, mask: v}
	if s.masks() {
		p.mask = a.K()
	}
	a.VPCMPGTD(numbers, v, p.mask)
	return p
}

func (p part) load(m o.Mem) vector {
	v := p.vector()
	p.loadInto(m, v)
	return v
}

func (p part) loadInto(m o.Mem, v vector) {
	switch {
	case p.mask == nil:
		a.VMOVUPS(m, v)
	case p.masks():
		a.VMOVUPS_Z(m, p.mask, v)
	default:
		a.VMASKMOVPS(m, p.mask, v)
	}
}

func (p part) store(v vector, m o.Mem) {
	switch {
	case p.mask == nil:
		a.VMOVUPS(v, m)
	case p.masks():
		a.VMOVUPS(v, p.mask, m)
	case p.whole == nil:
		a.VMASKMOVPS(v, p.mask, m)
	default:
		a.CMPQ(*p.whole, o.U8(0))
		unless(a.JEQ, func() { a.VMOVUPS(v, m) })
		unless(a.JNE, func() { a.VMASKMOVPS(v, p.mask, m) })
	}
}

// add adds v to memory.
func (p part) add(v vector, m o.Mem) { p.store(p.of(a.VADDPS, v, p.load(m)), m) }

// unless skips body if the jump is taken.
func unless(jump func(o.Op), body func()) {
	past := label()
	jump(past)
	body()
	a.Label(string(past))
}

// given runs body if the named pointer or flag is not zero.
func given(name string, body func(p reg.Register)) {
	p := number(name)
	a.TESTQ(p, p)
	unless(a.JEQ, func() { body(p) })
}

// choose runs the body whose number, from 0 to n-1, is in r.
func choose(r reg.Register, n int, body func(i int)) {
	end := label()
	for i := range n {
		a.CMPQ(r, o.U8(i))
		unless(a.JNE, func() {
			body(i)
			a.JMP(end)
		})
	}
	a.Label(string(end))
}

// entry reads an offset from a table.
func entry(m o.Mem) reg.Register {
	r := a.GP64()
	a.MOVLQSX(m, r)
	return r
}

// advance moves p on by the named number of floats.
func advance(p reg.Register, name string) { a.LEAQ(indexed(p, number(name), 4), p) }

// sweep prepares to run along rows of n floats. What it returns runs body at
// each vector's first column.
func (s isa) sweep() func(body func(p part, j reg.Register)) {
	rest := number("n")
	a.ANDQ(o.U32(s.lanes-1), rest)
	tail := s.first(rest)
	return func(body func(part, reg.Register)) {
		j, top := a.GP64(), label()
		a.XORQ(j, j)
		a.Label(string(top))
		left := number("n")
		a.SUBQ(j, left)
		a.CMPQ(left, o.U8(s.lanes))
		unless(a.JLT, func() {
			body(part{isa: s}, j)
			a.ADDQ(o.U8(s.lanes), j)
			a.JMP(top)
		})
		a.TESTQ(left, left)
		unless(a.JEQ, func() { body(tail, j) })
	}
}

// strip runs body with the vectors that cover n floats, of which there may be
// as many as most.
func (s isa) strip(most int, body func(parts []part)) {
	whole, vectors := a.AllocLocal(8), sum(at(number("n"), -1))
	a.SHRQ(o.U8(s.lanes/8+2), vectors)
	choose(vectors, most, func(last int) {
		parts, n := make([]part, last+1), sum(at(number("n"), -last*s.lanes))
		for v := range parts {
			parts[v].isa = s
		}
		parts[last] = s.first(n)
		parts[last].whole = &whole
		a.ANDQ(o.U8(s.lanes), n)
		a.MOVQ(n, whole)
		body(parts)
	})
}

// finishParams are those of a kernel.Finish.
const finishParams = "scale, bias, addend *float32, rectify int"

// scaleAndShift applies each column's scale and bias.
func scaleAndShift(parts []part, rows ...[]vector) {
	apply := func(name string, op func(...o.Op)) {
		given(name, func(values reg.Register) {
			for v, p := range parts {
				x := p.load(at(values, p.bytes(v)))
				for _, row := range rows {
					op(x, row[v], row[v])
				}
			}
		})
	}
	apply("scale", a.VMULPS)
	apply("bias", a.VADDPS)
}

// floor is the least that a finished output can be.
func (s isa) floor() vector {
	floor := s.constant(float32(math.Inf(-1)))
	given("rectify", func(reg.Register) { a.VXORPS(floor, floor, floor) })
	return floor
}

// deliver adds the addend to rows, rectifies them, and stores each in turn at
// the offset in out that place gives it. Its choices are made once for all the rows.
func deliver(parts []part, rows [][]vector, place func(store func(offset reg.Register))) {
	out, end := number("out"), label()
	storeAll := func(adjust func(p part, x vector, m o.Mem)) {
		for _, row := range rows {
			place(func(offset reg.Register) {
				for v, p := range parts {
					adjust(p, row[v], o.Mem{Index: offset, Scale: 4, Disp: p.bytes(v)})
				}
				for v, p := range parts {
					p.store(row[v], indexed(out, offset, 4).Offset(p.bytes(v)))
				}
			})
		}
	}
	given("addend", func(addend reg.Register) {
		floor := parts[0].floor()
		storeAll(func(p part, x vector, m o.Mem) {
			m.Base = addend
			a.VADDPS(p.load(m), x, x)
			a.VMAXPS(x, floor, x) // in this order, NaN passes
		})
		a.JMP(end)
	})
	given("rectify", func(reg.Register) {
		floor := parts[0].zero()
		for _, x := range slices.Concat(rows...) {
			a.VMAXPS(x, floor, x)
		}
	})
	storeAll(func(part, vector, o.Mem) {})
	a.Label(string(end))
}

func (s isa) zeros(n int) []vector {
	row := make([]vector, n)
	for v := range row {
		row[v] = s.zero()
	}
	return row
}
