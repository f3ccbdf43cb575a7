package neon

import (
	"fmt"
	"log"
	"maps"
	"math/bits"
	"slices"
)

type kind int

const (
	integer kind = iota
	vector
)

// registers are those that a kernel may use. R18 is the platform's, R27 the assembler's, and R28 on are Go's.
var registers = [...]uint32{integer: (1<<27 - 1) &^ (1 << 18), vector: 1<<32 - 1}

// A value is what one register holds.
type value struct {
	kind     kind
	number   int   // at first its own, and in the end its register's
	origin   *step // if it has only one
	home     bool
	placed   bool
	mergedTo *value
	rivals   []*value // which it must not share a register with
}

func (v *value) root() *value {
	for v.mergedTo != nil {
		v = v.mergedTo
	}
	return v
}

// String leaves a vector's letter to the instruction, which may want F, V or none.
func (v *value) String() string {
	return fmt.Sprint([]string{integer: "R", vector: ""}[v.kind], v.root().number)
}

// A step is a label or an instruction. One that writes values has no other effect.
type step struct {
	format        string
	args          []any
	reads, writes []*value
	label, target string
	move          bool
	last          bool // the next step does not follow it
}

func (s *step) String() string {
	if s.label != "" {
		return "\n" + s.format
	}
	return "\t" + fmt.Sprintf(s.format, s.args...) + s.target
}

// allocate gives each value a register, by Chaitin's method, and returns the steps that are still needed.
func allocate(name string, steps []*step) []*step {
	var needed []*step
	eachNeeded(steps, func(s *step, live set) {
		needed = append(needed, s)
		for _, v := range s.writes {
			for _, other := range slices.AppendSeq(slices.Clone(s.writes), maps.Keys(live)) {
				if copied := s.move && other == s.reads[0]; other != v && other.kind == v.kind && !copied {
					v.rivals, other.rivals = append(v.rivals, other), append(other.rivals, v)
				}
			}
		}
	})
	slices.Reverse(needed)
	needed = slices.DeleteFunc(needed, func(s *step) bool { return s.move && merge(s.reads[0], s.writes[0]) })
	for _, s := range needed {
		for _, v := range s.writes {
			if !place(v.root()) {
				log.Fatalf("%s needs more registers than NEON has", name)
			}
		}
	}
	return needed
}

type set = map[*value]bool

// eachNeeded visits, last first, the steps whose work is used, with the values that are live after each.
func eachNeeded(steps []*step, visit func(s *step, live set)) {
	atLabel := map[string]set{}
	walk := func(visit func(*step, set)) (grew bool) {
		live := set{}
		for _, s := range slices.Backward(steps) {
			if s.last {
				clear(live)
			}
			maps.Copy(live, atLabel[s.target])
			if len(s.writes) > 0 && !slices.ContainsFunc(s.writes, func(v *value) bool { return live[v] }) {
				continue
			}
			visit(s, live)
			for _, v := range s.writes {
				delete(live, v)
			}
			for _, v := range s.reads {
				live[v] = true
			}
			if s.label != "" && len(live) > len(atLabel[s.label]) {
				atLabel[s.label], grew = maps.Clone(live), true
			}
		}
		return grew
	}
	for grew := true; grew; {
		grew = walk(func(*step, set) {})
	}
	walk(visit)
}

// merge makes two values one, unless they are rivals.
func merge(a, b *value) bool {
	if a, b = a.root(), b.root(); a == b {
		return true
	}
	if slices.ContainsFunc(b.rivals, func(v *value) bool { return v.root() == a }) {
		return false
	}
	a.rivals, b.mergedTo = append(a.rivals, b.rivals...), a
	return true
}

// place gives v the first register that no rival has, and reports whether there is one.
func place(v *value) bool {
	if v.placed {
		return true
	}
	free := registers[v.kind]
	for _, rival := range v.rivals {
		if rival = rival.root(); rival.placed {
			free &^= 1 << rival.number
		}
	}
	v.number, v.placed = bits.TrailingZeros32(free), true
	return free != 0
}
