package stats_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/internal/stats"
)

func TestIndependentTestsAgreeWithSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/independent.jsonl")
	if err != nil || len(text) == 0 {
		t.Fatal("no answers:", err)
	}
	tests := map[string]func(...[]float64) stats.Result{
		"mann-whitney":   func(s ...[]float64) stats.Result { return stats.MannWhitney(s[0], s[1]) },
		"kruskal-wallis": stats.KruskalWallis,
		"axial":          stats.Axial,
	}
	for line := range bytes.Lines(text) {
		var want struct {
			Test   string
			Values [][]float64
			stats.Result
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		got := tests[want.Test](want.Values...)
		if !(math.Abs(got.Statistic-want.Statistic) < 1e-9 && math.Abs(got.P/want.P-1) < 1e-6) {
			t.Errorf("got %+v for %s", got, line)
		}
	}
}

func TestEqualValuesDoNotDiffer(t *testing.T) {
	x := []float64{7, 7, 7}
	for _, r := range []stats.Result{stats.MannWhitney(x, x), stats.KruskalWallis(x, x, x), stats.Axial(x, x)} {
		if r.P != 1 {
			t.Errorf("got %+v", r)
		}
	}
}

func TestShiftIsTheMedianDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sample := rapid.SliceOfN(rapid.Float64Range(-9, 9), 1, 14)
		x, y := sample.Draw(t, "x"), sample.Draw(t, "y")
		var all []float64
		for _, a := range x {
			for _, b := range y {
				all = append(all, b-a)
			}
		}
		slices.Sort(all)
		got, want := stats.Shift(x, y), (all[(len(all)-1)/2]+all[len(all)/2])/2
		if got.Size != want || got.Low > want || got.High < want {
			t.Fatalf("got %+v, want %v", got, want)
		}
	})
}

func normals(r *rand.Rand, n int, mean, deviation float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = mean + deviation*r.NormFloat64()
	}
	return values
}

func TestShiftsIntervalAgreesWithTheTest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		x, y := normals(r, 4+r.IntN(12), 0, 1), normals(r, 4+r.IntN(12), 1, 1)
		shift, p := stats.Shift(x, y), stats.MannWhitney(x, y).P
		if excludes := shift.Low > 0 || shift.High < 0; excludes != (p <= 0.05) || shift.Level != 0.95 {
			t.Fatalf("p is %v, but the shift is %+v", p, shift)
		}
	}
	if level := stats.Shift([]float64{1, 2, 3}, []float64{4, 5, 6}).Level; math.Abs(level-0.9) > 1e-9 {
		t.Errorf("three against three have a level of %v", level)
	}
}

// axes scatter about a direction, and wrap round at 180.
func axes(r *rand.Rand, n int, mean, deviation float64) []float64 {
	values := normals(r, n, mean+1800, deviation)
	for i, v := range values {
		values[i] = math.Mod(v, 180)
	}
	return values
}

// near reports whether a share of the trials is within 3.5 standard errors of a chance.
func near(share, chance float64, trials int) bool {
	return math.Abs(share-chance) < 3.5*math.Sqrt(chance*(1-chance)/float64(trials))
}

func TestAxialKeepsItsLevelUnderTheNull(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	for _, c := range []struct {
		sizes  []int
		trials int
	}{{[]int{4, 6}, 2000}, {[]int{6, 30}, 200}, {[]int{50, 70}, 2000}, {[]int{50, 50, 80}, 2000}} {
		for _, deviation := range []float64{3, 25, 200} {
			found := 0.0
			for range c.trials {
				var samples [][]float64
				for _, n := range c.sizes {
					samples = append(samples, axes(r, n, 0, deviation))
				}
				if stats.Axial(samples...).P <= 0.05 {
					found++
				}
			}
			share := found / float64(c.trials)
			t.Logf("sizes %v, spread %v: %.3f of %d", c.sizes, deviation, share, c.trials)
			if !near(share, 0.05, c.trials) {
				t.Error("too far from 0.05")
			}
		}
	}
}

func TestAxialFindsATurn(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for _, n := range []int{6, 20, 60} {
		if p := stats.Axial(axes(r, n, 170, 5), axes(r, n, 10, 5)).P; p > 0.005 {
			t.Errorf("%d each: p is %v", n, p)
		}
	}
}

func TestTurnsIntervalCoversTheTruth(t *testing.T) {
	const trials = 2000
	r := rand.New(rand.NewPCG(1, 5))
	for _, n := range []int{4, 10, 60} {
		for _, deviation := range []float64{3, 20} {
			covered := 0.0
			for range trials {
				turn := stats.Turn(axes(r, n, 170, deviation), axes(r, n+3, 15, 10))
				if turn.Low < 25 && 25 < turn.High {
					covered++
				}
			}
			t.Logf("%d axes, spread %v: %.3f", n, deviation, covered/trials)
			if !near(covered/trials, 0.95, trials) {
				t.Error("too far from 0.95")
			}
		}
	}
	if turn := stats.Turn([]float64{10}, []float64{20, 22}); turn.High-turn.Low != 180 {
		t.Errorf("one axis gives %+v", turn)
	}
}
