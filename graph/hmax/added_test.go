package hmax

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

func TestANewObjectKeepsTheOldScores(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		views := func(n, features int) [][]float32 {
			x := make([]float32, n*features)
			for i := range x {
				x[i] = r.Float32()
			}
			return slices.Collect(slices.Chunk(x, features))
		}
		counts, n := []int{1 + r.IntN(4), 1 + r.IntN(4)}, rapid.IntRange(1, 5).Draw(t, "new views")
		stored, top := views(counts[0]+counts[1], 20), NewIT(counts, 20, 3)
		if err := top.Fit(stored, counts, 1e-3); err != nil {
			t.Fatal(err)
		}
		sources := slices.Insert(slices.Repeat([]int{-1}, 20), 10, 0, 1%n, 2%n)
		next, err := top.withObject(views(n, 23), sources, 1e-3)
		if err != nil {
			t.Fatal(err)
		}
		near := func(a, b float32, within float64) bool { return math.Abs(float64(a-b)) < within }
		for i, view := range stored {
			before, _ := top.Scores([][]float32{view})
			after, _ := next.Scores([][]float32{slices.Insert(slices.Clone(view), 10, views(1, 3)[0]...)})
			for c, score := range before[0] {
				own := map[bool]float32{true: 1}[top.Owners()[i] == c]
				if !near(score, own, 0.1) || !near(score, after[0][c], 1e-4) || !near(after[0][2], 0, 10) {
					t.Fatalf("view %d of %v scored %v, and then %v", i, counts, before, after)
				}
			}
		}
	})
}
