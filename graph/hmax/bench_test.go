package hmax_test

import (
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/internal/parallel"
)

// BenchmarkFeatures is S1 to C2 at 250x250 with 1,000 prototypes, on eight images at a time.
func BenchmarkFeatures(b *testing.B) {
	s, r := hmax.Defaults(), rand.New(rand.NewPCG(1, 2))
	s.Height, s.Margin = 0, 0
	m, img := must(hmax.New(s, []string{"noise"}, 1)), noise(r, 250, 250)
	for _, layer := range m.S2 {
		for i := range layer.Prototypes.Data() {
			layer.Prototypes.Data()[i] = r.Float32()
		}
	}
	for b.Loop() {
		parallel.For(8, func(int) { must(m.Features(img)) })
	}
	b.ReportMetric(8*float64(b.N)/b.Elapsed().Seconds(), "images/s")
}

func noise(r *rand.Rand, width, height int) *data.Image {
	img := data.NewImage(width, height, 1)
	for i := range img.Pix {
		img.Pix[i] = uint8(r.Uint32())
	}
	return img
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}
