package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
)

func TestTheDocumentedNumPyIsAVS144(t *testing.T) {
	interpreter(t)
	m := paper(data.Orientations(), func(s *avs.PaperSettings) { s.Threshold = 3 })
	path := filepath.Join(t.TempDir(), "m.npz")
	must(0, Save(m, path))
	r := rand.New(rand.NewPCG(1, 2))
	odd := drawn(203, 187, 3, func(x, y, c int) int { return 128 + int(90*math.Sin(float64(x+2*y+c)/19)) + r.IntN(9) })
	samples := []sample{awkward(r, 3, 3), awkward(r, 33, 20), awkward(r, 191, 7), {"odd sides", []*data.Image{odd}}}
	for kind, d := range []data.Dataset{data.Bars(3, 1), data.Objects(4, 1), data.Gratings(4, 1)} {
		for i := range d.Len() {
			images := []*data.Image{must(d.Image(i)), must(data.SaltAndPepper(d, 0.1, 1).Image(i))}
			samples = append(samples, sample{fmt.Sprint("kind ", kind, ", image ", i), images})
		}
	}
	s := runScript(t, "run_avs144.py", must(os.ReadFile(path)), samples)
	for i, sample := range samples {
		got := s.output(t, i, "probabilities")
		for n, want := range must(graph.Predict(m, sample.images...)) {
			for class, p := range want.Probabilities {
				if !(math.Abs(float64(got[4*n+class]-p)) < 1e-4) {
					t.Errorf("%s, %d: NumPy gives %v for %v", sample.name, n, got[4*n:][:4], want.Probabilities)
					break
				}
			}
		}
	}
}
