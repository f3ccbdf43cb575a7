// Package neon translates AVX2 kernels into Go assembly for arm64, before avo gives them registers.
//
// A vector of 256 bits becomes two NEON registers. Most AVX2 instructions treat their halves apart, so they become one
// instruction for each. The results have the same bits, with these exceptions:
//
//   - A maximum or minimum is NaN if either operand is, as in Go.
//   - A float too large for an int32 becomes the greatest one, and not the least.
//   - An instruction on one float leaves anything in the other lanes.
//
// A mask must cover a vector's first lanes. An instruction that has no translation stops the generator.
package neon

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A file holds what its functions share.
type file struct {
	globals   map[string][]uint32
	constants [][4]uint32
}

// Translate returns the assembly of those functions whose names have the suffix.
func Translate(source *ir.File, suffix string) string {
	f, text := &file{globals: map[string][]uint32{}}, &strings.Builder{}
	for _, section := range source.Sections {
		if global, ok := section.(*ir.Global); ok {
			for _, datum := range global.Data {
				f.globals[global.Symbol.Name] = append(f.globals[global.Symbol.Name], uint32(datum.Value.(o.U32)))
			}
		}
	}
	text.WriteString("#include \"textflag.h\"\n#include \"neon.h\"\n")
	for _, function := range source.Functions() {
		if strings.HasSuffix(function.Name, suffix) {
			fmt.Fprintf(text, "\n// %s\nTEXT ·%s(SB), %s, $%d-%d\n", function.Stub(), function.Name,
				function.Attributes.Asm(), (function.LocalSize+15)&^15, function.ArgumentBytes())
			for _, step := range allocate(function.Name, f.translate(function)) {
				fmt.Fprintln(text, step)
			}
		}
	}
	if len(f.constants) > 0 {
		fmt.Fprintf(text, "\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(f.constants))
	}
	for i, c := range f.constants {
		fmt.Fprintf(text, "DATA constants<>+%d(SB)/8, $0x%08x%08x\n", 16*i, c[1], c[0])
		fmt.Fprintf(text, "DATA constants<>+%d(SB)/8, $0x%08x%08x\n", 16*i+8, c[3], c[2])
	}
	return text.String()
}

// A slot is a part of one of avo's registers.
type slot struct {
	id   reg.ID
	part int
}

// The parts of a vector. An integer has only the first.
const (
	low = iota
	high
	lanes // the number that a mask covers
)

// A body is a function being translated. Between one label or jump and the next, every result is a new value, so that
// nothing is computed twice and copies are free. At those places, each slot's latest value goes to its home.
type body struct {
	*file
	steps         []*step
	values        int
	homes, latest map[slot]*value
	changed       []slot
	computed      map[string]*value
	pool          *value // the address of the constants

	masks     map[reg.ID]bool
	needWhole map[reg.ID]bool // the vectors that are more than one float to multiply by
	tested    *value          // the result that the next jump tests, or nil if it follows a comparison
	signBit   int
}

func (f *file) translate(function *ir.Function) []*step {
	b := &body{file: f, homes: map[slot]*value{}, latest: map[slot]*value{}, computed: map[string]*value{}}
	b.survey(function.Instructions())
	b.pool = b.compute(integer, "MOVD $constants<>(SB), %v")
	for _, node := range function.Nodes {
		switch n := node.(type) {
		case ir.Label:
			b.settle()
			b.emit(string(n) + ":").label = string(n)
		case *ir.Instruction:
			if !b.jump(n) && !b.scalar(n.Opcode, n.Operands) && !b.vector(n.Opcode, n.Operands) {
				log.Fatalf("%s: %s has no translation to NEON", function.Name, n.Opcode)
			}
		}
	}
	return b.steps
}

// survey finds how each vector is used.
func (b *body) survey(instructions []*ir.Instruction) {
	b.masks, b.needWhole = map[reg.ID]bool{}, map[reg.ID]bool{}
	for _, instruction := range instructions {
		for i, operand := range instruction.Operands {
			r, ok := operand.(reg.Register)
			switch opcode := instruction.Opcode; {
			case !ok:
			case opcode == "VMASKMOVPS" && i == 1:
				b.masks[r.ID()] = true
			case opcode == "VBROADCASTSS" && i == 1, opcode == "VFMADD231PS" && i == 0:
			default:
				b.needWhole[r.ID()] = true
			}
		}
	}
}

func (b *body) newValue(k kind) *value {
	b.values++
	return &value{kind: k, number: b.values}
}

// emit adds a step that reads the values among its arguments.
func (b *body) emit(format string, args ...any) *step {
	s := &step{format: format, args: args}
	for _, arg := range args {
		switch arg := arg.(type) {
		case *value:
			s.reads = append(s.reads, arg)
		case address:
			s.reads = append(s.reads, arg.values()...)
		}
	}
	b.steps = append(b.steps, s)
	return s
}

// write adds values to the end of a step's arguments.
func (s *step) write(values ...*value) {
	for _, v := range values {
		s.args, s.writes = append(s.args, v), append(s.writes, v)
	}
}

// fetch adds a step whose last operand is a new value, and returns that.
func (b *body) fetch(k kind, format string, args ...any) *value {
	v := b.newValue(k)
	v.origin = b.emit(format, args...)
	v.origin.write(v)
	return v
}

// compute is fetch for a step that depends on its arguments alone.
func (b *body) compute(k kind, format string, args ...any) *value {
	key := fmt.Sprintln(format, args)
	if b.computed[key] == nil {
		b.computed[key] = b.fetch(k, format, args...)
	}
	return b.computed[key]
}

func (b *body) move(from, to *value) *value {
	s := b.emit([]string{integer: "MOVD %v, %v", vector: "VMOV V%v.B16, V%v.B16"}[to.kind], from)
	s.write(to)
	s.move = true
	return to
}

// lasting returns v, or a copy if settle may overwrite it.
func (b *body) lasting(v *value) *value {
	if v.home {
		return b.move(v, b.newValue(v.kind))
	}
	return v
}

func (b *body) home(s slot) *value {
	if b.homes[s] == nil {
		k := integer
		if s.id.Kind() == reg.KindVector && s.part != lanes {
			k = vector
		}
		b.homes[s] = b.newValue(k)
		b.homes[s].home = true
	}
	return b.homes[s]
}

func (b *body) get(r o.Op, part int) *value {
	s := slot{r.(reg.Register).ID(), part}
	if v := b.latest[s]; v != nil {
		return v
	}
	return b.home(s)
}

func (b *body) set(r o.Op, part int, v *value) {
	s := slot{r.(reg.Register).ID(), part}
	if !slices.Contains(b.changed, s) {
		b.changed = append(b.changed, s)
	}
	b.latest[s] = b.lasting(v)
}

// settle takes the changed slots home. Equal halves are copied one from the other, so that they may share a register.
func (b *body) settle() {
	for _, s := range b.changed {
		v, other := b.latest[s], slot{s.id, low}
		if s.part == high && v == b.latest[other] {
			v = b.home(other)
		}
		b.move(v, b.home(s))
	}
	b.changed = nil
	clear(b.latest)
	clear(b.computed)
}
