package sweep

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/striate/striate/internal/stats"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/inspect"
)

// A Report is what a sweep found: its tables and figures, and the numbers behind them.
type Report struct {
	experiment.Report
	Keys []string
	Rows []Row // in the grid's order
	By   Criterion
	Best *Row // nil if nothing was ranked
	// Friedman's test of all the rows needs three of them, and two seeds.
	Friedman *Test
	// Control is the row against which each other is tested: the best, or else the first.
	Control *Row

	names []string // of the values that any run has
}

// A Row is one combination's results.
type Row struct {
	Values   []string          // by key
	Sample   experiment.Sample // the values of each run that finished
	Runs     []*inspect.Run    // those runs; they have their models only if the sweep has no folder
	Diverged int
	Failed   int
	Rank     int     // from 1, on validation data; 0 for none
	MeanRank float64 // over the seeds, as Friedman's test has it; 0 for none
	Wilcoxon *Test   // against the control; nil for none

	seeds []*run
}

// A Test is of the difference between rows, in the measure that ranks them, on the test set if there is one.
type Test struct {
	Statistic float64 `json:"statistic"`
	P         float64 `json:"p"`
	Holm      float64 `json:"holm_p,omitempty"` // P, adjusted for the number of rows that were tested
}

func (r *Report) fill(p *Plan, runs []*run) (err error) {
	names := map[string]float64{}
	for i, c := range p.Combinations {
		row := Row{Values: c.Values, seeds: runs[i*p.Seeds:][:p.Seeds]}
		for _, run := range row.seeds {
			switch {
			case run.finished():
				row.Sample, row.Runs = append(row.Sample, run.cell.Values), append(row.Runs, &run.Run)
				maps.Copy(names, run.cell.Values)
			case run.diverged():
				row.Diverged++
			default:
				row.Failed++
			}
		}
		r.Rows = append(r.Rows, row)
	}
	r.names = slices.DeleteFunc(slices.Sorted(maps.Keys(names)), isMark)
	if r.By, err = r.criterion(p.By); err != nil {
		return err
	}
	r.rank()
	r.test(p.Seeds)
	r.tabulateRows()
	if r.Control != nil {
		r.tabulateTests(p.Seeds)
	}
	r.draw(p)
	return nil
}

// complete returns the rows in which no run failed. Only those are ranked and tested.
func (r *Report) complete() (rows []*Row) {
	for i := range r.Rows {
		if r.Rows[i].Failed == 0 {
			rows = append(rows, &r.Rows[i])
		}
	}
	return rows
}

// settled drops the last digits, so that scores which differ only by rounding are tied.
func settled(x float64) float64 { return math.Round(x*1e12) / 1e12 }

// rank puts first the rows with the fewest runs that diverged, then the best mean, then the least validation loss.
func (r *Report) rank() {
	rows := slices.DeleteFunc(r.complete(), func(row *Row) bool { return len(row.Sample) == 0 })
	if !r.canRank() || len(rows) == 0 {
		return
	}
	name := r.rankedOn() + r.By.Measure
	merit := func(row *Row) float64 { return settled(r.By.merit(row.Sample.Mean(name))) }
	order := func(a, b *Row) int {
		return cmp.Or(
			cmp.Compare(a.Diverged, b.Diverged),
			cmp.Compare(merit(b), merit(a)),
			cmp.Compare(a.Sample.Mean(onValidation+loss), b.Sample.Mean(onValidation+loss)))
	}
	slices.SortStableFunc(rows, order)
	for i, row := range rows {
		if row.Rank = i + 1; i > 0 && order(rows[i-1], row) == 0 {
			row.Rank = rows[i-1].Rank
		}
	}
	r.Best = rows[0]
}

// test compares the rows, with the seeds as blocks.
func (r *Report) test(seeds int) {
	rows, name := r.complete(), r.reported(r.By.Measure)
	if r.By.Measure == "" || seeds < 2 || len(rows) < 2 {
		return
	}
	// A run that diverged is worse than any that did not.
	demerit := func(row *Row, seed int) float64 {
		if row.seeds[seed].diverged() {
			return math.Inf(1)
		}
		return -r.By.merit(row.seeds[seed].cell.Values[name])
	}
	blocks := make([][]float64, seeds)
	for seed := range blocks {
		for _, row := range rows {
			blocks[seed] = append(blocks[seed], demerit(row, seed))
		}
	}
	friedman, meanRanks := stats.Friedman(blocks)
	if len(rows) > 2 {
		r.Friedman = &Test{Statistic: friedman.Statistic, P: friedman.P}
	}

	r.Control = cmp.Or(r.Best, rows[0])
	var tests []*Test
	var ps []float64
	for i, row := range rows {
		if row.MeanRank = meanRanks[i]; row == r.Control {
			continue
		}
		differences := make([]float64, seeds)
		for seed := range differences {
			if a, b := demerit(row, seed), demerit(r.Control, seed); a != b { // two infinities are a tie
				differences[seed] = settled(a - b)
			}
		}
		result := stats.Wilcoxon(differences)
		row.Wilcoxon = &Test{Statistic: result.Statistic, P: result.P}
		tests, ps = append(tests, row.Wilcoxon), append(ps, result.P)
	}
	for i, adjusted := range stats.Holm(ps) {
		tests[i].Holm = adjusted
	}
}
