package main

import (
	"math"
	"slices"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["winograd"] = func() {
		eachISA(isa.winograd)()
		bfloat.expandChannels()
		bfloat.expandTiles()
	}
}

// matrices are those of the filter, the output and the input. Package kernel derives the same from their points,
// and is tested against these.
var matrices = func() [][][]float32 {
	const r, h = math.Sqrt2, math.Sqrt2 / 2
	input := [][]float32{
		{1, 0, -2.5, 0, 1, 0},
		{0, -r, -2, h, 1, 0}, {0, r, -2, -h, 1, 0},
		{0, -h, -0.5, r, 1, 0}, {0, h, -0.5, -r, 1, 0},
		{0, 1, 0, -2.5, 0, 1},
	}
	filter := [][]float32{
		{1, 0, 0},
		{-2.0 / 3, -r / 3, -1.0 / 3}, {-2.0 / 3, r / 3, -1.0 / 3},
		{1.0 / 6, r / 6, 1.0 / 3}, {1.0 / 6, -r / 6, 1.0 / 3},
		{0, 0, 1},
	}
	output := [][]float32{
		{1, 0, 0, 0},
		{1, h, 0.5, h / 2}, {1, -h, 0.5, -h / 2},
		{1, r, 2, 2 * r}, {1, -r, 2, -2 * r},
		{0, 0, 0, 1},
	}
	return [][][]float32{filter, output, input}
}()

const tileParams = "planes *float32, table *int32, tiles, n, row, plane, kind int"

func (s isa) winograd() {
	s.text("expand", "x, "+tileParams)
	s.eachTile(matrices, 4, nextRow, func(t tileSpot, m [][]float32) { t.expand(m, t.store) })
	s.text("contract", "out, "+tileParams+", "+finishParams)
	s.eachTile(matrices[:2], 4, nextRow, s.contract)
}

func nextRow(planes reg.Register) { advance(planes, "row") }

// expandChannels writes rows of bfloat16.
func (s isa) expandChannels() {
	s.text("expandChannels", "x, "+tileParams)
	s.eachTile(matrices, 2, nextRow, func(t tileSpot, m [][]float32) {
		t.expand(m, func(v vector, to o.Mem) { a.VMOVUPS(s.rounded(v, v).AsY(), to) })
	})
}

// expandTiles writes an even tile to the low halves of a row, which clears the high halves, and the next to those.
// A bfloat16 is the high half of a float32, so adding half its last bit rounds it.
func (s isa) expandTiles() {
	s.text("expandTiles", "x, "+tileParams)
	word := func(bits uint32) vector { return s.constant(math.Float32frombits(bits)) }
	halfBit, sixteen, shift := word(0x8000), word(16), word(16)
	halves, written := a.GP32(), a.K()
	a.MOVL(o.U32(0xffffffff), halves)
	a.KMOVD(halves, written)
	s.eachTile(matrices, 4, func(planes reg.Register) {
		a.VPXORD(sixteen, shift, shift)
		a.XORL(o.U32(0x55555555), halves)
		a.KMOVD(halves, written)
		a.TESTL(o.U32(1), halves)
		unless(a.JEQ, func() { nextRow(planes) })
	}, func(t tileSpot, m [][]float32) {
		t.expand(m, func(v vector, to o.Mem) {
			a.VMOVDQU16(s.of(a.VPSRLVD, s.of(a.VPADDD, v, halfBit), shift), written, to)
		})
	})
}

// A tileSpot is one vector of a tile's channels.
type tileSpot struct {
	part
	table, j  reg.Register
	plane     func() o.Mem // the next of the 36
	spare     func(row, column int) o.Mem
	constants map[float32]vector
}

// eachTile runs body on planes whose numbers have so many bytes. next moves them on to the next tile.
func (s isa) eachTile(matrices [][][]float32, bytes uint8, next func(reg.Register), body func(tileSpot, [][]float32)) {
	spare := sum(a.AllocLocal(s.bytes(36 + 16 + 1)).Offset(s.bytes(1)))
	a.ANDQ(o.I32(-s.bytes(1)), spare)
	planes, stride, sweep := number("planes"), number("plane"), s.sweep()
	t := tileSpot{table: number("table"), spare: func(r, c int) o.Mem { return at(spare, s.bytes(6*r+c)) }}
	choose(number("kind"), len(matrices), func(kind int) {
		m := matrices[kind]
		t.constants = map[float32]vector{}
		for _, x := range slices.Concat(m...) {
			if x > 0 && x != 1 && t.constants[x] == nil {
				t.constants[x] = s.constant(x)
			}
		}
		repeat(number("tiles"), func() {
			sweep(func(p part, j reg.Register) {
				plane := sum(indexed(planes, j, bytes))
				t.part, t.j, t.plane = p, j, func() o.Mem {
					here := clone(plane)
					a.LEAQ(indexed(plane, stride, 4), plane)
					return at(here, 0)
				}
				body(t, m)
			})
			next(planes)
			a.ADDQ(o.U32(4*len(m[0])*len(m[0])), t.table)
		})
	})
	done()
}

// dot is the sum of x under the coefficients.
func (t tileSpot) dot(coefficients []float32, x []vector) vector {
	total, start := t.vector(), slices.Index(coefficients, 1)
	if start < 0 {
		a.VXORPS(total, total, total)
	} else {
		a.VMOVAPS(x[start], total)
	}
	for i, c := range coefficients {
		switch {
		case c == 0 || i == start:
		case c == 1:
			a.VADDPS(x[i], total, total)
		case t.constants[-c] != nil:
			a.VFNMADD231PS(x[i], t.constants[-c], total)
		case t.constants[c] != nil:
			a.VFMADD231PS(x[i], t.constants[c], total)
		default:
			a.VFMADD231PS(x[i], t.constant(c), total)
		}
	}
	return total
}

// sandwich is M X Mᵀ. It reads X a row at a time, and writes a column at a time.
func (t tileSpot) sandwich(m [][]float32, read func(r, c int) vector, write func(r, c int, v vector)) {
	pass := func(lines int, read func(line, i int) vector, write func(line, i int, v vector)) {
		for line := range lines {
			x := make([]vector, len(m[0]))
			for i := range x {
				x[i] = read(line, i)
			}
			for i, coefficients := range m {
				write(line, i, t.dot(coefficients, x))
			}
		}
	}
	pass(len(m[0]), read, func(r, c int, v vector) { a.VMOVAPS(v, t.spare(r, c)) })
	reload := func(c, r int) vector { return part{isa: t.isa}.load(t.spare(r, c)) }
	pass(len(m), reload, func(c, r int, v vector) { write(r, c, v) })
}

// present runs body with entry i of the tile's table, unless it is negative.
func (t tileSpot) present(i int, body func(offset reg.Register)) {
	offset := entry(at(t.table, 4*i))
	a.TESTQ(offset, offset)
	unless(a.JLT, func() { body(offset) })
}

// expand reads the tile by columns, so its planes come out by rows.
func (t tileSpot) expand(m [][]float32, store func(vector, o.Mem)) {
	x := sum(indexed(number("x"), t.j, 4))
	t.sandwich(m, func(c, r int) vector {
		v := t.zero()
		t.present(r*len(m[0])+c, func(offset reg.Register) { t.loadInto(indexed(x, offset, 4), v) })
		return v
	}, func(_, _ int, v vector) { store(v, t.plane()) })
}

func (s isa) contract(t tileSpot, m [][]float32) {
	transposed := make([][]float32, len(m[0]))
	for _, row := range m {
		for i, x := range row {
			transposed[i] = append(transposed[i], x)
		}
	}
	// The results wait in the spare room, so that the choices of a finish are made once.
	side := len(transposed)
	nextPlane := func(_, _ int) vector { return t.load(t.plane()) }
	t.sandwich(transposed, nextPlane, func(r, c int, v vector) { a.VMOVAPS(v, t.spare(6, r*side+c)) })
	scale, bias := s.constant(1), s.zero()
	given("scale", func(p reg.Register) { t.loadInto(indexed(p, t.j, 4), scale) })
	given("bias", func(p reg.Register) { t.loadInto(indexed(p, t.j, 4), bias) })
	floor := s.floor()
	finish := func(addend reg.Register) {
		out := number("out")
		for i := range side * side {
			t.present(i, func(offset reg.Register) {
				a.ADDQ(t.j, offset)
				v := part{isa: s}.load(t.spare(6, i))
				a.VFMADD213PS(bias, scale, v)
				if addend != nil {
					a.VADDPS(t.load(indexed(addend, offset, 4)), v, v)
				}
				a.VMAXPS(v, floor, v)
				t.store(v, indexed(out, offset, 4))
			})
		}
	}
	end := label()
	given("addend", func(addend reg.Register) {
		finish(addend)
		a.JMP(end)
	})
	finish(nil)
	a.Label(string(end))
}
