package export

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/hmax"
)

func TestHMAXAgrees(t *testing.T) {
	interpreter(t)
	d, r := data.Shapes(8, 1), rand.New(rand.NewPCG(1, 2))
	for name, s := range map[string]hmax.Settings{"defaults": hmax.Defaults(), "published": hmax.Published()} {
		t.Run(name, func(t *testing.T) {
			shown := []sample{
				{name: "no images"}, {"shape", []*data.Image{must(data.Shapes(1, 2).Image(0))}}, awkward(r, 53, 41),
			}
			if s.Height, s.Sides, s.Prototypes = 0, []int{3, 9}, 20; name == "defaults" {
				s.Height, shown = 48, append(shown, sample{"thin", awkward(r, 3, 200).images[:1]},
					sample{"wide", awkward(r, 90, 2).images[:1]})
			}
			m := must(hmax.New(s, d.Classes(), 1))
			must(0, m.Calibrate(d))
			m = must(m.Learn(hmax.NewLesson("stripes", awkward(r, 60, 60).images[:3]...)))
			agree(t, m, shown)
			session, worst := runONNX(t, encoded(t, m), shown), 0.0
			for i, sample := range shown {
				c2 := session.output(t, i, "c2")
				for _, img := range sample.images {
					for _, want := range must(m.Features(img)) {
						worst, c2 = max(worst, math.Abs(float64(c2[0]-want))), c2[1:]
					}
				}
			}
			if t.Logf("C2 within %.2g", worst); !(worst < 1e-4) {
				t.Fail()
			}
		})
	}
}
