package report

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/striate/striate/data/table"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/stats"
)

// A Test is of one measure, between two groups or among all. It is two-sided.
type Test struct {
	Measure   string
	Name      string // "mann-whitney" or "kruskal-wallis" for magnitudes, and "axial-permutation" for angles
	Unit      string // what N counts
	Groups    []string
	N         []int     // of each group's units, those that have the measure
	Centres   []float64 // each group's median, or its mean axis
	Statistic float64
	P         float64
	Holm      float64 // P, adjusted for the number of pairs in this measure

	// Effect is the second group less the first: the Hodges-Lehmann shift, or the turn of the mean axis in degrees.
	// Low and High are its interval, and Level is 0.95 unless the groups are too small for that.
	// All four are NaN in a test among more than two groups.
	Effect, Low, High, Level float64
}

// test makes each measure's tests: among all the groups if there are over two, and then of the pairs.
func (c *Comparison) test() {
	for _, m := range c.measures {
		var groups []Group
		for _, g := range c.Groups {
			if len(g.values(m)) > 0 {
				groups = append(groups, g)
			} else {
				c.Notes = append(c.Notes, fmt.Sprintf("No %s of %s has a value of %s.", c.Unit, g.Name, m.name))
			}
		}
		if len(groups) > 2 {
			c.Tests = append(c.Tests, c.testOf(m, groups...))
		}
		var pairs [][]Group
		for i, first := range groups {
			for _, second := range groups[i+1:] {
				if c.options.Control == "" || c.options.Control == first.Name {
					pairs = append(pairs, []Group{first, second})
				}
			}
		}
		tests, p := make([]Test, len(pairs)), make([]float64, len(pairs))
		parallel.For(len(pairs), func(i int) {
			tests[i] = c.testOf(m, pairs[i]...)
			p[i] = tests[i].P
		})
		for i, adjusted := range stats.Holm(p) {
			tests[i].Holm = adjusted
		}
		c.Tests = append(c.Tests, tests...)
	}
}

func (c *Comparison) testOf(m measure, groups ...Group) Test {
	t := Test{Measure: m.name, Unit: c.Unit}
	samples := make([][]float64, len(groups))
	for i, g := range groups {
		samples[i] = g.values(m)
		t.Groups, t.N = append(t.Groups, g.Name), append(t.N, len(samples[i]))
		t.Centres = append(t.Centres, c.shown(m, m.centre(samples[i])))
	}
	var result stats.Result
	nan, pair := math.NaN(), len(groups) == 2
	effect := stats.Effect{Size: nan, Low: nan, High: nan, Level: nan}
	switch {
	case m.axial:
		t.Name, result = "axial-permutation", stats.Axial(samples...)
		if pair {
			effect = stats.Turn(samples[0], samples[1])
		}
	case pair:
		t.Name, result = "mann-whitney", stats.MannWhitney(samples[0], samples[1])
		effect = stats.Shift(samples[0], samples[1])
	default:
		t.Name, result = "kruskal-wallis", stats.KruskalWallis(samples...)
	}
	t.Statistic, t.P, t.Holm = result.Statistic, result.P, result.P
	t.Effect, t.Low, t.High, t.Level = effect.Size, effect.Low, effect.High, effect.Level
	return t
}

// digits keeps so many significant ones.
func digits(x float64, n int) cell.Number {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', n, 64), 64)
	return cell.Number(x + 0)
}

// MarshalJSON gives null for NaN.
func (t Test) MarshalJSON() ([]byte, error) {
	centres := make([]cell.Number, len(t.Centres))
	for i, x := range t.Centres {
		centres[i] = digits(x, 6)
	}
	return json.Marshal(struct {
		Measure   string        `json:"measure"`
		Name      string        `json:"test"`
		Unit      string        `json:"unit"`
		Groups    []string      `json:"groups"`
		N         []int         `json:"n"`
		Centres   []cell.Number `json:"centres"`
		Effect    cell.Number   `json:"effect"`
		Low       cell.Number   `json:"low"`
		High      cell.Number   `json:"high"`
		Level     cell.Number   `json:"level"`
		Statistic float64       `json:"statistic"`
		P         float64       `json:"p"`
		Holm      float64       `json:"p_holm"`
	}{
		Measure: t.Measure, Name: t.Name, Unit: t.Unit, Groups: t.Groups, N: t.N, Centres: centres,
		Effect: digits(t.Effect, 6), Low: digits(t.Low, 6), High: digits(t.High, 6), Level: digits(t.Level, 6),
		Statistic: t.Statistic, P: t.P, Holm: t.Holm,
	})
}

// Table sets out the tests for reading.
func (c *Comparison) Table() *table.Table {
	out := table.New("measure", "groups", c.Unit+"s", "centres", "difference", "95% interval", "test", "p")
	if len(c.Groups) > 2 {
		out.Header = append(out.Header, "p, Holm")
	}
	for _, t := range c.Tests {
		groups, counts, centres, interval := fmt.Sprint("all ", len(t.Groups)), fmt.Sprint(sum(t.N)), "", ""
		if len(t.Groups) == 2 {
			groups, counts = strings.Join(t.Groups, ", "), fmt.Sprint(t.N[0], ", ", t.N[1])
			centres = digits(t.Centres[0], 3).OrNull() + ", " + digits(t.Centres[1], 3).OrNull()
		}
		if !math.IsNaN(t.Effect) {
			interval = fmt.Sprint(digits(t.Low, 3), " to ", digits(t.High, 3))
		}
		if t.Level < 0.95 {
			interval += fmt.Sprintf(" (only %.0f%%)", 100*t.Level)
		}
		cells := []string{
			t.Measure, groups, counts, centres, digits(t.Effect, 3).String(), interval,
			t.Name, fmt.Sprintf("%.3g", t.P), fmt.Sprintf("%.3g", t.Holm),
		}
		out.Add(cells[:len(out.Header)]...)
	}
	return out
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
