package neon

import (
	"fmt"
	"log"
	"math/bits"

	"github.com/mmcloughlin/avo/ir"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An address is a base with an offset or a shifted index, or else a place in the frame.
type address struct {
	base, index   *value
	offset, shift int
	frame         string
}

func (a address) values() []*value {
	switch {
	case a.base == nil:
		return nil
	case a.index == nil:
		return []*value{a.base}
	}
	return []*value{a.base, a.index}
}

func (a address) String() string {
	switch {
	case a.base == nil:
		return a.frame
	case a.index == nil:
		return fmt.Sprintf("%d(%v)", a.offset, a.base)
	case a.shift == 0:
		return fmt.Sprintf("(%v)(%v)", a.base, a.index)
	}
	return fmt.Sprintf("(%v)(%v<<%d)", a.base, a.index, a.shift)
}

// address translates the operand of an instruction that can scale an index by size, or has no index if that is 0.
func (b *body) address(operand o.Op, size int) address {
	m := operand.(o.Mem)
	switch m.Base {
	case reg.FramePointer:
		return address{frame: m.Asm()}
	case reg.StackPointer: // the return address comes first
		return address{base: b.compute(integer, "ADD $8, RSP, %v"), offset: m.Disp}
	}
	base, shift := b.get(m.Base, low), bits.TrailingZeros8(m.Scale)
	switch {
	case m.Index == nil:
	case m.Disp == 0 && size > 0 && (m.Scale == 1 || int(m.Scale) == size):
		return address{base: base, index: b.get(m.Index, low), shift: shift}
	case shift == 0:
		base = b.compute(integer, "ADD %v, %v, %v", b.get(m.Index, low), base)
	default:
		base = b.compute(integer, "ADD %v<<%d, %v, %v", b.get(m.Index, low), shift, base)
	}
	return address{base: base, offset: m.Disp}
}

// pointer returns an address in a register.
func (b *body) pointer(m o.Op) *value {
	a := b.address(m, 0)
	if a.offset == 0 {
		return a.base
	}
	return b.compute(integer, "ADD $%d, %v, %v", a.offset, a.base)
}

// number returns an operand of 64 bits as a value, or as the text of a constant.
func (b *body) number(operand o.Op) any {
	switch operand.(type) {
	case o.Constant:
		return operand.Asm()
	case o.Mem:
		return b.fetch(integer, "MOVD %v, %v", b.address(operand, 8))
	}
	return b.get(operand, low)
}

var arithmetic = map[string]string{
	"ADDQ": "ADD", "SUBQ": "SUB", "IMULQ": "MUL", "SHLQ": "LSL", "SHRQ": "LSR",
	"ANDQ": "AND", "ORQ": "ORR", "ORL": "ORRW", "XORQ": "EOR", "XORL": "EORW",
}

// scalar translates an instruction on integers, and reports whether it is one.
func (b *body) scalar(opcode string, operands []o.Op) bool {
	if len(operands) == 0 {
		return false
	}
	from, to := operands[0], operands[len(operands)-1]
	result := func(format string, args ...any) { // which the next jump may test
		b.tested, b.signBit = b.compute(integer, format, args...), 8*int(to.(reg.Register).Size())-1
		b.set(to, low, b.tested)
	}
	switch name := arithmetic[opcode]; {
	case opcode == "XORQ" && from == to:
		result("MOVD $0, %v")
	case name != "":
		result(name+" %v, %v, %v", b.number(from), b.number(to))
	case opcode == "INCQ":
		result("ADD $1, %v, %v", b.number(to))
	case opcode == "DECQ":
		result("SUB $1, %v, %v", b.number(to))
	case opcode == "NEGQ":
		result("NEG %v, %v", b.number(to))
	case opcode == "IMUL3Q":
		result("MUL %v, %v, %v", b.compute(integer, "MOVD %v, %v", b.number(from)), b.number(operands[1]))
	case opcode == "TZCNTQ":
		result("CLZ %v, %v", b.compute(integer, "RBIT %v, %v", b.number(from)))
	case opcode == "BLSRQ":
		result("AND %v, %v, %v", b.compute(integer, "SUB $1, %v, %v", b.number(from)), b.number(from))
	case opcode == "TESTQ" && from == to:
		b.tested, b.signBit = b.lasting(b.get(to, low)), 63
	case opcode == "CMPQ":
		b.tested = nil
		b.emit("CMP %v, %v", b.number(to), b.number(from))
	case opcode == "CMOVQGT" && b.tested == nil:
		b.set(to, low, b.fetch(integer, "CSEL GT, %v, %v, %v", b.number(from), b.number(to)))
	default:
		return b.transfer(opcode, from, to)
	}
	return true
}

// transfer translates an instruction that moves an integer, and reports whether it is one.
func (b *body) transfer(opcode string, from, to o.Op) bool {
	_, stores := to.(o.Mem)
	_, loads := from.(o.Mem)
	switch {
	case opcode == "LEAQ":
		b.set(to, low, b.pointer(from))
	case opcode == "MOVQ" && stores:
		b.emit("MOVD %v, %v", b.get(from, low), b.address(to, 8))
	case opcode == "MOVQ" && loads:
		b.set(to, low, b.number(from).(*value))
	case opcode == "MOVQ":
		b.set(to, low, b.compute(integer, "MOVD %v, %v", b.number(from)))
	case opcode == "MOVL" && !stores:
		b.set(to, low, b.compute(integer, "MOVWU %v, %v", b.get(from, low)))
	case opcode == "MOVLQSX":
		b.set(to, low, b.fetch(integer, "MOVW %v, %v", b.address(from, 4)))
	case opcode == "MOVBQZX":
		b.set(to, low, b.fetch(integer, "MOVBU %v, %v", b.address(from, 1)))
	case opcode == "INCL":
		count := b.fetch(integer, "MOVWU %v, %v", b.address(to, 4))
		b.emit("MOVW %v, %v", b.compute(integer, "ADD $1, %v, %v", count), b.address(to, 4))
	case opcode == "PREFETCHT0":
		b.emit("PRFM %v, PLDL1KEEP", b.address(from, 0))
	default:
		return false
	}
	return true
}

// afterComparison gives the jumps that test flags. JLS serves floats, for which BLE too is taken at NaN.
var afterComparison = map[string]string{
	"JEQ": "BEQ", "JZ": "BEQ", "JNE": "BNE", "JNZ": "BNE",
	"JLT": "BLT", "JS": "BLT", "JLE": "BLE", "JLS": "BLE", "JGT": "BGT", "JGE": "BGE",
}

// jump translates a jump or a return, and reports whether it is one.
func (b *body) jump(instruction *ir.Instruction) bool {
	if instruction.IsTerminal {
		b.emit("RET").last = true
	}
	if !instruction.IsBranch {
		return instruction.IsTerminal
	}
	b.settle()
	var s *step
	switch name := afterComparison[instruction.Opcode]; {
	case !instruction.IsConditional:
		s = b.emit("B ")
		s.last = true
	case name != "" && b.tested == nil:
		s = b.emit(name + " ")
	case name == "BEQ":
		s = b.emit("CBZ %v, ", b.tested)
	case name == "BNE":
		s = b.emit("CBNZ %v, ", b.tested)
	case name == "BLT":
		s = b.emit("TBNZ $%d, %v, ", b.signBit, b.tested)
	default:
		log.Fatalf("%s has no translation to NEON here", instruction.Opcode)
	}
	s.target = string(*instruction.TargetLabel())
	return true
}
