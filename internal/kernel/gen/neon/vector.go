package neon

import (
	"math"
	"slices"
	"strings"

	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A pair is the low and high halves of a vector.
type pair = [2]*value

// The instructions that become one macro of neon.h for each half, with their operands in the same order.
var direct = map[string]string{
	"VADDPS": "FADD", "VADDSS": "FADD", "VSUBPS": "FSUB", "VMULPS": "FMUL", "VDIVPS": "FDIV", "VSQRTPS": "FSQRT",
	"VMAXPS": "FMAX", "VMINPS": "FMIN", "VCVTDQ2PS": "SCVTF",
	"VANDPS": "AND_B", "VPAND": "AND_B", "VORPS": "ORR_B", "VPOR": "ORR_B", "VXORPS": "EOR_B", "VPXOR": "EOR_B",
	"VPADDB": "ADD_B", "VPADDW": "ADD_H", "VPADDD": "ADD_S", "VPHADDD": "ADDP_S",
	"VPSUBB": "SUB_B", "VPSUBD": "SUB_S", "VPSUBUSB": "UQSUB_B", "VPMULLW": "MUL_H", "VPMULLD": "MUL_S",
	"VPMINUB": "UMIN_B", "VPMINUW": "UMIN_H", "VPMINUD": "UMIN_S",
	"VPMAXUB": "UMAX_B", "VPMAXUW": "UMAX_H", "VPMAXSD": "SMAX_S",
	"VPCMPEQB": "CMEQ_B", "VPCMPEQD": "CMEQ_S", "VPCMPGTB": "CMGT_B", "VPCMPGTD": "CMGT_S",
	"VPUNPCKLBW": "ZIP1_B", "VPUNPCKHBW": "ZIP2_B", "VPUNPCKLDQ": "ZIP1_S",
	"VUNPCKLPS": "ZIP1_S", "VUNPCKHPS": "ZIP2_S", "VUNPCKLPD": "ZIP1_D", "VUNPCKHPD": "ZIP2_D",
}

// macro returns the result of one of neon.h's instructions.
func (b *body) macro(name string, args ...any) *value {
	return b.compute(vector, name+"("+strings.Repeat("%v, ", len(args))+"%v)", args...)
}

// onto is macro for an instruction that also reads its destination, which starts as a copy of v.
func (b *body) onto(v *value, name string, args ...any) *value {
	v = b.move(v, b.newValue(vector))
	s := b.emit(name+"("+strings.Repeat("%v, ", len(args))+"%v)", args...)
	s.reads = append(s.reads, v)
	s.write(v)
	return v
}

func (b *body) zero() *value { return b.compute(vector, "VMOVI $0, V%v.B16") }

func (b *body) constant(c [4]uint32) *value {
	if !slices.Contains(b.constants, c) {
		b.constants = append(b.constants, c)
	}
	return b.fetch(vector, "FMOVQ %v, F%v", address{base: b.pool, offset: 16 * slices.Index(b.constants, c)})
}

func (b *body) splat(x uint32) *value { return b.constant([4]uint32{x, x, x, x}) }

// half returns one half of the result of an instruction that treats the halves apart, or nil for any other. x holds
// that half of each vector operand, and imm the constant one.
func (b *body) half(opcode string, imm o.U8, x []*value) *value {
	if name := direct[opcode]; name != "" {
		switch {
		case len(x) == 2:
			return b.macro(name, x[0])
		case name == "EOR_B" && x[0] == x[1]:
			return b.zero()
		case name == "SUB_B":
			return b.subtractBytes(x[1], x[0])
		}
		return b.macro(name, x[0], x[1])
	}
	switch opcode {
	case "VMOVUPS", "VMOVAPS", "VMOVDQU", "VMOVDQA", "VMOVSS":
		return x[0]
	case "VFMADD231PS", "VFMADD231SS":
		return b.onto(x[2], "FMLA", x[0], x[1])
	case "VFNMADD231PS":
		return b.onto(x[2], "FMLS", x[0], x[1])
	case "VFMADD213PS":
		return b.onto(x[0], "FMLA", x[1], x[2])
	case "VCMPPS":
		return b.compare(imm, x[1], x[0])
	case "VBLENDVPS":
		return b.onto(b.macro("CMLT0_S", x[0]), "BSL_B", x[2], x[1])
	case "VANDNPS", "VPANDN":
		return b.macro("BIC_B", x[1], x[0])
	case "VROUNDPS":
		if imm&7 == 1 { // down
			return b.macro("FRINTM", x[0])
		}
	case "VCVTTPS2DQ": // NaN becomes the least int32
		return b.macro("FCVTZS", b.macro("FMAXNM", b.splat(math.Float32bits(math.MinInt32)), x[0]))
	case "VPSLLD":
		return b.compute(vector, "VSHL $%d, V%v.S4, V%v.S4", imm, x[0])
	case "VPSRLD":
		return b.compute(vector, "VUSHR $%d, V%v.S4, V%v.S4", imm, x[0])
	case "VPMADDWD":
		return b.macro("ADDP_S", b.macro("SMULL2_H", x[0], x[1]), b.macro("SMULL_H", x[0], x[1]))
	case "VPSADBW":
		return b.macro("UADDLP_S", b.macro("UADDLP_H", b.macro("UADDLP_B", b.macro("UABD_B", x[0], x[1]))))
	case "VPACKUSDW":
		return b.onto(b.macro("SQXTUN_S", x[1]), "SQXTUN2_S", x[0])
	case "VPACKUSWB":
		return b.onto(b.macro("SQXTUN_H", x[1]), "SQXTUN2_H", x[0])
	case "VMOVHLPS":
		return b.macro("ZIP2_D", x[1], x[0])
	case "VMOVSHDUP":
		return b.macro("TRN2_S", x[0], x[0])
	}
	return nil
}

// subtractBytes is x - y. AVX2 takes a distance as a maximum less a minimum, for which NEON has one instruction.
func (b *body) subtractBytes(x, y *value) *value {
	if p, q := x.origin, y.origin; p != nil && q != nil && slices.Equal(p.reads, q.reads) &&
		strings.HasPrefix(p.format, "UMAX_B(") && strings.HasPrefix(q.format, "UMIN_B(") {
		return b.macro("UABD_B", p.reads[0], p.reads[1])
	}
	return b.macro("SUB_B", y, x)
}

// compare returns all ones where x and y meet a predicate of VCMPPS, or nil if that has no translation.
func (b *body) compare(predicate o.U8, x, y *value) *value {
	switch predicate & 15 { // the next bit concerns only exceptions
	case 0:
		return b.macro("FCMEQ", y, x)
	case 1:
		return b.macro("FCMGT", x, y)
	case 2:
		return b.macro("FCMGE", x, y)
	case 14:
		return b.macro("FCMGT", y, x)
	}
	return nil
}

// read returns a vector operand, of so many bytes if it is in memory.
func (b *body) read(operand o.Op, bytes int) pair {
	m, ok := operand.(o.Mem)
	switch {
	case !ok:
		return pair{b.get(operand, low), b.get(operand, high)}
	case m.Base == reg.StaticBase:
		words := b.globals[m.Symbol.Name][m.Disp/4:]
		return pair{b.constant([4]uint32(words)), b.constant([4]uint32(words[4:]))}
	case bytes == 32:
		p := pair{b.newValue(vector), b.newValue(vector)}
		b.emit("FLDPQ %v, (F%v, F%v)", b.address(m, 0)).write(p[:]...)
		return p
	}
	return pair{b.fetch(vector, moves[bytes]+" %v, F%v", b.address(m, bytes%16)), b.zero()}
}

// moves load and store the first bytes of a register. That of 16 takes no index.
var moves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// assign writes a vector operand, of so many bytes if it is in memory.
func (b *body) assign(operand o.Op, bytes int, p pair) {
	r, ok := operand.(reg.Register)
	switch {
	case !ok && bytes == 32:
		b.emit("FSTPQ (F%v, F%v), %v", p[low], p[high], b.address(operand, 0))
		return
	case !ok:
		b.emit(moves[bytes]+" F%v, %v", p[low], b.address(operand, bytes%16))
		return
	case r.Size() < 32:
		p[high] = b.zero()
	}
	b.set(r, low, p[low])
	b.set(r, high, p[high])
	if b.masks[r.ID()] { // each lane that it covers is -1
		total := b.compute(vector, "VADDV V%v.S4, V%v", b.macro("ADD_S", p[low], p[high]))
		b.set(r, lanes, b.compute(integer, "NEGW %v, %v", b.compute(integer, "FMOVS F%v, %v", total)))
	}
}

// vector translates an instruction on vectors, and reports whether it is one.
func (b *body) vector(opcode string, operands []o.Op) bool {
	if opcode == "VZEROUPPER" {
		return true
	}
	imm, ok := operands[0].(o.U8)
	if ok {
		operands = operands[1:]
	}
	if b.across(opcode, imm, operands) {
		return true
	}
	to, bytes := operands[len(operands)-1], 4
	for _, operand := range operands {
		if r, ok := operand.(reg.Register); ok && !strings.HasSuffix(opcode, "SS") {
			bytes = int(r.Size())
		}
	}
	var halves [2][]*value
	for _, operand := range operands {
		var p pair
		if operand != to || o.IsRegister(to) {
			p = b.read(operand, bytes)
		}
		halves[low], halves[high] = append(halves[low], p[low]), append(halves[high], p[high])
	}
	result := pair{b.half(opcode, imm, halves[low]), b.half(opcode, imm, halves[high])}
	if result[low] != nil {
		b.assign(to, bytes, result)
	}
	return result[low] != nil
}
