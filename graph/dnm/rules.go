package dnm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/layers"
)

// A Comparison is a synapse as a step, in its column's own units.
type Comparison struct {
	Column string  `json:"column"`
	Above  bool    `json:"above"` // it holds for values over Level, and not for the others; or the reverse
	Level  float64 `json:"level"`

	input int // the column's place
}

func (c Comparison) holds(row []float32) bool { return row[c.input] > float32(c.Level) == c.Above }

// String is such as "petal length > 2.4".
func (c Comparison) String() string {
	if c.Above {
		return fmt.Sprintf("%s > %.12g", c.Column, c.Level)
	}
	return fmt.Sprintf("%s <= %.12g", c.Column, c.Level)
}

// A Rule is a branch as an AND of comparisons. With none, it always holds.
type Rule struct {
	Class string       `json:"class"`
	When  []Comparison `json:"when"`

	branch int
}

func (r Rule) holds(row []float32) bool {
	return !slices.ContainsFunc(r.When, func(c Comparison) bool { return !c.holds(row) })
}

// Condition writes when the rule holds.
func (r Rule) Condition() string {
	if len(r.When) == 0 {
		return "otherwise"
	}
	var terms []string
	for _, c := range r.When {
		terms = append(terms, c.String())
	}
	return strings.Join(terms, " AND ")
}

// Rules are a model with no weights left. The first that holds gives the class, and the last always holds.
type Rules []Rule

// Classify returns the class of a row, whose numbers are in the order of the model's columns.
func (rules Rules) Classify(row []float32) string {
	return rules[slices.IndexFunc(rules, func(r Rule) bool { return r.holds(row) })].Class
}

// Comparisons counts those in all the rules.
func (rules Rules) Comparisons() (n int) {
	for _, r := range rules {
		n += len(r.When)
	}
	return n
}

// Rules returns the pruned circuit: the live branches of each class but the last, which takes the rows that are left.
func (m *Model) Rules() Rules {
	rules := m.branches()
	always := slices.IndexFunc(rules, func(r Rule) bool { return len(r.When) == 0 })
	return rules[:always+1]
}

// branches is Rules, with any that follow one which always holds.
func (m *Model) branches() (rules Rules) {
	last := len(m.Classes) - 1
	for class, neuron := range m.Dendrite.Circuit()[:last] {
		for b, gate := range neuron.Branches {
			branch := class*m.Settings.Branches + b
			if when, alive := m.comparisons(gate, m.omittedFrom(branch)); alive {
				rules = append(rules, Rule{Class: m.Classes[class], When: when, branch: branch})
			}
		}
	}
	return append(rules, Rule{Class: m.Classes[last], When: []Comparison{}})
}

func (m *Model) omittedFrom(branch int) []float32 { return m.omitted.Data()[branch*m.Count:][:m.Count] }

// comparisons returns those that a branch makes, unless it is dead.
func (m *Model) comparisons(gate layers.Gate, omitted []float32) (when []Comparison, alive bool) {
	when = []Comparison{}
	for i, synapse := range gate {
		state := synapse.State()
		if m.scale.gain.Data()[i] == 0 { // the input is always a half
			if state = layers.Constant0; synapse.Passes(0.5) {
				state = layers.Constant1
			}
		}
		switch {
		case state == layers.Constant0 || omitted[i] < 0:
			return nil, false
		case state != layers.Constant1 && omitted[i] == 0:
			level := m.scale.level(i, float64(synapse.Q/synapse.W))
			above := state == layers.Excitatory
			when = append(when, Comparison{Column: m.Settings.Columns[i], Above: above, Level: level, input: i})
		}
	}
	return when, true
}

// shorten omits each rule, and then each comparison, without which no fewer training rows are classed rightly.
func (m *Model) shorten(rows [][]float32, classes []int) {
	clear(m.omitted.Data())
	rules := m.branches()
	best := m.right(rules, rows, classes)
	// accept takes the shorter rules if they are as good.
	accept := func(shorter Rules) bool {
		right := m.right(shorter, rows, classes)
		if right < best {
			return false
		}
		rules, best = shorter, right
		return true
	}
	dropRules := func() {
		for i := len(rules) - 2; i >= 0; i-- {
			if branch := rules[i].branch; accept(slices.Concat(rules[:i], rules[i+1:])) {
				copy(m.omittedFrom(branch), slices.Repeat([]float32{-1}, m.Count))
			}
		}
	}
	dropRules()
	for i := range rules {
		for j, c := range slices.Backward(rules[i].When) {
			shorter := slices.Clone(rules)
			shorter[i].When = slices.Concat(rules[i].When[:j], rules[i].When[j+1:])
			if accept(shorter) {
				m.omittedFrom(rules[i].branch)[c.input] = 1
			}
		}
	}
	dropRules() // which a wider one may now cover
}

// right counts the rows that the rules class rightly.
func (m *Model) right(rules Rules, rows [][]float32, classes []int) (n int) {
	for i, row := range rows {
		if classes[i] >= 0 && rules.Classify(row) == m.Classes[classes[i]] {
			n++
		}
	}
	return n
}

// Score implements train.Scorer, with the accuracy and the size of the rules.
func (m *Model) Score(d data.Dataset) (map[string]float64, error) {
	d, err := m.Spec().Arrange(d)
	if err != nil {
		return nil, err
	}
	rows, classes, err := m.read(d)
	if err != nil {
		return nil, err
	}
	rules := m.Rules()
	return map[string]float64{
		"rule_accuracy":    float64(m.right(rules, rows, classes)) / float64(len(rows)),
		"rule_comparisons": float64(rules.Comparisons()),
	}, nil
}
