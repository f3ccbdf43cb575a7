package export

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/train"
)

func TestRetinotopyAgreesWithONNXRuntime(t *testing.T) {
	interpreter(t)
	r, scenes := rand.New(rand.NewPCG(5, 6)), data.Scenes(32, 1)
	samples := []sample{awkward(r, 1, 1)}
	// at other ratios, a pixel may round the other way
	for _, size := range [][2]int{{128, 128}, {64, 128}, {256, 64}} {
		resized := func(i int) *data.Image {
			img := must(scenes.Image(i))
			return data.Resize(img, img.Bounds(), size[0], size[1])
		}
		samples = append(samples, sample{fmt.Sprint(size), []*data.Image{resized(0), resized(1), resized(2)}})
	}
	// Pixel noise and hard stripes magnify the rounding in a saccade, so they are for the central view alone.
	shown := map[string][]sample{"boxes": samples, "whole": append(samples, awkward(r, 45, 71), awkward(r, 200, 90))}
	for _, kind := range [][2]string{{"logpolar", "boxes"}, {"cartesian", "whole"}, {"logpolar", "whole"}} {
		view, learn := kind[0], kind[1]
		t.Run(view+" "+learn, func(t *testing.T) {
			s, c := retinotopy.Defaults(), train.Defaults()
			s.View, s.Learn, s.Size = view, learn, 16
			c.Rate, c.Epochs, c.MinSteps, c.Batch = 1e-3, 10, 0, 8
			m := must(retinotopy.New(s, scenes.Classes(), 1))
			must(train.Fit(m, scenes, c))
			agree(t, m, shown[learn])
		})
	}
}
