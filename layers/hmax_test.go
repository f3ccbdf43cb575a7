package layers_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/striate/striate/internal/gradcheck"
	_ "github.com/striate/striate/internal/seeded"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func uniformFloats(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = r.Float32()
	}
	return x
}

func randomBand(r *rand.Rand, width, height int) layers.Band {
	return layers.Band{Width: width, Height: height, Cells: uniformFloats(r, width*height*layers.GaborAngles)}
}

func randomS2(r *rand.Rand, side, count int) layers.S2 {
	s := layers.NewS2("s2", side, count)
	copy(s.Prototypes.Data(), uniformFloats(r, len(s.Prototypes.Data())))
	return s
}

func TestS1PrefersStripesAlongItsAngle(t *testing.T) {
	const side = 41
	s1 := layers.NewS1()
	for a := range layers.GaborAngles {
		pix := make([]float32, side*side)
		sin, cos := math.Sincos(math.Pi * float64(a) / 4)
		for i := range pix {
			if right, up := float64(i%side-side/2), float64(side/2-i/side); math.Abs(up*cos-right*sin) < 1.2 {
				pix[i] = 1
			}
		}
		s1.Scan(pix, side, func(y int, responses []float32) {
			for k := 0; y == side/2 && k < layers.GaborSizes*layers.GaborAngles; k++ {
				if own := k - k%4 + a; responses[k*side+side/2] > responses[own*side+side/2] {
					t.Errorf("a line at %d° drives filter %d more than %d", 45*a, k, own)
				}
			}
		})
	}
}

func TestNearestIsTheLeastOfTheDistances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := randomS2(r, rapid.IntRange(1, 5).Draw(t, "side"), rapid.IntRange(1, 70).Draw(t, "count"))
		var bands []layers.Band
		for range rapid.IntRange(1, 3).Draw(t, "bands") {
			bands = append(bands, randomBand(r, r.IntN(15), r.IntN(15)))
		}
		places := s.Places(bands)
		for j, m := range s.Nearest(bands) {
			if len(places) == 0 {
				if !math.IsInf(float64(m.Distance), 1) {
					t.Fatalf("no patch fits, but the distance is %v", m.Distance)
				}
				continue
			}
			all := s.Distances(j, bands)
			least, there := slices.Min(all), all[slices.Index(places, m.Place)]
			if there-least > 1e-6 || math.Abs(float64(m.Distance-least)) > 1e-6 {
				t.Fatalf("prototype %d: %+v, where the distance is %v; the least is %v", j, m, there, least)
			}
		}
	})
}

func TestHMAXGradients(t *testing.T) {
	r, g := rand.New(rand.NewPCG(1, 2)), G.NewGraph()
	rows := make([]float32, 2*300)
	layers.AppendBands(rows[:0], []layers.Band{randomBand(r, 5, 4), randomBand(r, 2, 2)})
	layers.AppendBands(rows[300:300], []layers.Band{randomBand(r, 3, 9), randomBand(r, 4, 3)})
	s := randomS2(r, 3, 5)
	gradcheck.Check(t, op.Times(layers.C2{Sigma: 0.3}.Apply(s.Apply(op.Constant(g, rows, 2, 300))), 20),
		s.Prototypes.Node(g))

	for _, greatest := range []bool{false, true} {
		top, g := layers.NewIT("it", []int{2, 1, 3}, 7, 1), G.NewGraph()
		top.Max = greatest
		for _, p := range top.Params() {
			copy(p.Data(), uniformFloats(r, len(p.Data())))
		}
		x := gradcheck.Random(g, r, "x", 0, 1, 3, 7)
		gradcheck.Check(t, top.Apply(x), append(layers.Nodes(g, top.Params()), x)...)
	}
}
