package neon

import (
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// across translates an instruction that does not treat the halves of its vectors alike, and reports whether it is one.
func (b *body) across(opcode string, imm o.U8, operands []o.Op) bool {
	const part = "(%d, %v, %v, V%v, V%v, F%[4]v, F%[5]v)"
	from, to := operands[0], operands[len(operands)-1]
	result := func(low, high *value) { b.assign(to, 16, pair{low, high}) }
	widen := func(macro string, v *value) { result(b.macro("UXTL_"+macro, v), b.macro("UXTL2_"+macro, v)) }
	switch _, stores := to.(o.Mem); {
	case opcode == "VMASKMOVPS" && stores:
		m := b.address(to, 0)
		b.emit("STOREPART"+part, m.offset, m.base, b.get(operands[1], lanes), b.get(from, low), b.get(from, high))
	case opcode == "VMASKMOVPS":
		m, p := b.address(from, 0), pair{b.newValue(vector), b.newValue(vector)}
		b.emit("LOADPART"+part, m.offset, m.base, b.get(operands[1], lanes)).write(p[:]...)
		result(p[low], p[high])
	case opcode == "VFMADD231PS" && b.isFactor(from):
		x, y, total := b.get(from, low), b.read(operands[1], 32), b.read(to, 32)
		result(b.onto(total[low], "FMLA0", x, y[low]), b.onto(total[high], "FMLA0", x, y[high]))
	case elements[opcode] != "":
		v := b.broadcast(elements[opcode], from, to)
		result(v, v)
	case opcode == "VBROADCASTF128":
		v := b.read(from, 16)[low]
		result(v, v)
	case opcode == "VEXTRACTF128", opcode == "VEXTRACTI128":
		result(b.read(from, 32)[imm], nil)
	case opcode == "VINSERTF128", opcode == "VINSERTI128":
		p := b.read(operands[1], 32)
		p[imm] = b.read(from, 16)[low]
		result(p[low], p[high])
	case opcode == "VPERM2F128":
		both := [2]pair{b.read(operands[1], 32), b.read(from, 32)}
		result(both[imm>>1&1][imm&1], both[imm>>5&1][imm>>4&1])
	case opcode == "VPMOVZXBW":
		widen("B", b.read(from, 16)[low])
	case opcode == "VPMOVZXBD":
		widen("H", b.macro("UXTL_B", b.read(from, 8)[low]))
	case opcode == "VMOVQ" && stores:
		b.assign(to, 8, b.read(from, 8))
	case opcode == "VMOVQ" && o.IsR64(from):
		result(b.compute(vector, "FMOVD %v, F%v", b.get(from, low)), nil)
	case opcode == "VMOVHPS" && stores:
		b.emit("VST1 V%v.D[1], (%v)", b.get(from, low), b.pointer(to))
	case opcode == "VPMOVMSKB":
		b.set(to, low, b.signs(b.read(from, 32)))
	case opcode == "VPTEST" && from == to:
		either := b.macro("ORR_B", b.get(from, low), b.get(from, high))
		b.tested = b.compute(integer, "FMOVD F%v, %v", b.macro("UMAXP_B", either, either))
	case opcode == "VUCOMISS":
		b.tested = nil
		b.emit("FCMPS F%v, F%v", b.read(from, 4)[low], b.get(to, low))
	default:
		return false
	}
	return true
}

// isFactor reports whether a vector is one float that only multiplies others. NEON takes that from a single lane.
func (b *body) isFactor(operand o.Op) bool {
	r, ok := operand.(reg.Register)
	return ok && !b.needWhole[r.ID()]
}

// elements gives the arrangement that each broadcast fills.
var elements = map[string]string{
	"VPBROADCASTB": "B16", "VPBROADCASTW": "H8", "VPBROADCASTD": "S4", "VBROADCASTSS": "S4", "VPBROADCASTQ": "D2",
}

func (b *body) broadcast(arrangement string, from, to o.Op) *value {
	m, ok := from.(o.Mem)
	switch {
	case ok && m.Base == reg.StaticBase:
		return b.splat(b.globals[m.Symbol.Name][m.Disp/4])
	case b.isFactor(to):
		return b.read(from, 4)[low]
	case ok:
		return b.fetch(vector, "VLD1R (%v), [V%v."+arrangement+"]", b.pointer(m))
	}
	return b.compute(vector, "VDUP V%v."+arrangement[:1]+"[0], V%v."+arrangement, b.get(from, low))
}

// signs gathers the top bits of 32 bytes. Each becomes its own bit of a byte, and neighbours are added thrice.
func (b *body) signs(p pair) *value {
	bits := b.constant([4]uint32{0x08040201, 0x80402010, 0x08040201, 0x80402010})
	weigh := func(v *value) *value { return b.macro("AND_B", bits, b.macro("CMLT0_B", v)) }
	v := b.macro("ADDP_B", weigh(p[high]), weigh(p[low]))
	v = b.macro("ADDP_B", v, v)
	return b.compute(integer, "FMOVS F%v, %v", b.macro("ADDP_B", v, v))
}
