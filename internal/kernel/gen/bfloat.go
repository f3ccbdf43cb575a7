package main

import (
	"encoding/binary"
	"fmt"

	a "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["bfloat"] = func() {
		bfloat.product()
		bfloat.round()
		bfloat.interleave()
	}
}

// paired reports whether each lane of a product's factors holds two terms, in bfloat16.
func (s isa) paired() bool { return s == bfloat }

// dotPairs adds the products of each lane's two halves to sum.
func dotPairs(x, y, sum vector) {
	a.Instruction(&ir.Instruction{
		Opcode: "VDPBF16PS", Operands: []o.Op{x, y, sum}, Inputs: []o.Op{x, y, sum}, Outputs: []o.Op{sum},
	})
}

// rounded returns the lanes of low, then those of high, in bfloat16.
func (s isa) rounded(low, high vector) vector {
	v := s.vector()
	a.Instruction(&ir.Instruction{
		Opcode: "VCVTNE2PS2BF16", Operands: []o.Op{low, high, v}, Inputs: []o.Op{low, high}, Outputs: []o.Op{v},
	})
	return v
}

// readRow returns what loads row i of src. It also fetches a later row, whose place the processor cannot foresee.
func readRow(i reg.Register) func(p part, j reg.Register) vector {
	const ahead = 8
	src, rows := number("src"), number("rows")
	start := func(i reg.Register) reg.Register { return sum(indexed(src, entry(indexed(rows, i, 4)), 4)) }
	later := sum(at(i, ahead))
	a.CMPQ(later, number("m"))
	a.CMOVQGE(i, later)
	row, laterRow := start(i), start(later)
	return func(p part, j reg.Register) vector {
		a.PREFETCHT0(indexed(laterRow, j, 4))
		return p.load(indexed(row, j, 4))
	}
}

// round writes rows of n floats in bfloat16, and then zeros up to a multiple of 16.
func (s isa) round() {
	s.text("round", "dst *uint16, src *float32, rows *int32, m, n, dstRow int")
	dst, dstRow, sweep := number("dst"), number("dstRow"), s.sweep()
	each(number("m"), 1, func(i reg.Register) {
		row := readRow(i)
		sweep(func(p part, j reg.Register) {
			x := row(p, j)
			a.VMOVUPS(s.rounded(x, x).AsY(), indexed(dst, j, 2))
		})
		a.LEAQ(indexed(dst, dstRow, 2), dst)
	})
	done()
}

// interleave makes one row of pairs from each two rows of n floats, and pairs a last odd row with zeros.
// It writes whole vectors.
func (s isa) interleave() {
	s.text("interleave", "dst *uint16, src *float32, rows *int32, m, n, dstRow int")
	alternate := a.GLOBL("alternate", a.RODATA|a.NOPTR)
	for i := range 16 {
		a.DATA(4*i, o.U32(i|(16+i)<<16))
	}
	order := part{isa: s}.load(alternate)
	dst, dstRow, sweep := number("dst"), number("dstRow"), s.sweep()
	m := number("m")
	each(m, 2, func(i reg.Register) {
		first, next := readRow(i), sum(at(i, 1))
		write := func(second func(p part, j reg.Register) vector) {
			sweep(func(p part, j reg.Register) {
				pairs := s.rounded(first(p, j), second(p, j))
				a.VPERMW(pairs, order, pairs)
				a.VMOVUPS(pairs, indexed(dst, j, 4))
			})
		}
		a.CMPQ(next, m)
		unless(a.JNE, func() {
			write(func(part, reg.Register) vector { return s.zero() })
			done()
		})
		write(readRow(next))
		a.LEAQ(indexed(dst, dstRow, 2), dst)
	})
	done()
}

// unknownToGo are the instructions that Go's assembler lacks, with their EVEX.pp and opcodes.
var unknownToGo = map[string]struct{ prefix, opcode byte }{"VDPBF16PS": {2, 0x52}, "VCVTNE2PS2BF16": {3, 0x72}}

// encodeUnknown spells those out, once they have registers, as EVEX.512.0F38.W0 (Intel's manual, volume 2, 2.7.1).
func encodeUnknown(i *ir.Instruction) error {
	code, ok := unknownToGo[i.Opcode]
	if !ok {
		return nil
	}
	index := func(operand int) byte {
		return byte(reg.ToPhysical(i.Operands[operand].(reg.Register)).PhysicalIndex())
	}
	rm, v, r := index(0), index(1), index(2)
	evex := []byte{
		0x62,
		^(r>>3<<7|rm>>3<<5|r>>4<<4)&0xf0 | 2,
		^v&15<<3 | 4 | code.prefix,
		0x40 | ^v>>4&1<<3,
	}
	rest := []byte{code.opcode, 0xc0 | r&7<<3 | rm&7}
	i.Opcode = fmt.Sprintf("LONG $%#x; WORD $%#x // %s %s, %s, %s",
		binary.LittleEndian.Uint32(evex), binary.LittleEndian.Uint16(rest),
		i.Opcode, i.Operands[0].Asm(), i.Operands[1].Asm(), i.Operands[2].Asm())
	i.Operands = nil
	return nil
}
