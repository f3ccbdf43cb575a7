package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
)

// A stimulus is a kind of generated image. Most are drawn at a chosen angle.
type stimulus struct {
	angle func(r *rand.Rand, i int) float64 // picks image i's; NaN for none
	draw  func(r *rand.Rand, angle float64) *Image
	// measured stands in for both, where the angle is known only once the picture is made.
	measured func(r *rand.Rand) (*canvas, float64)
}

type generated struct {
	name   string
	n      int
	seed   uint64
	cycle  []stimulus
	angles sync.Map // those that were measured, by index
}

// generate returns n images, of each kind in turn.
func generate(name string, n int, seed uint64, cycle ...stimulus) Dataset {
	return &generated{name: name, n: n, seed: seed, cycle: cycle}
}

func (g *generated) Len() int          { return g.n }
func (g *generated) Classes() []string { return Orientations() }

func (g *generated) Label(i int) Label {
	name, s := fmt.Sprintf("%s-%06d", g.name, i), g.cycle[i%len(g.cycle)]
	if s.measured == nil {
		return AngleLabel(name, s.angle(Random(g.seed, g.name, i), i))
	}
	angle, known := g.angles.Load(i)
	if !known {
		_, angle = s.measured(Random(g.seed, g.name, i))
		g.angles.Store(i, angle)
	}
	return AngleLabel(name, angle.(float64))
}

func (g *generated) Image(i int) (*Image, error) {
	r, s := Random(g.seed, g.name, i), g.cycle[i%len(g.cycle)]
	if s.measured == nil {
		return s.draw(r, s.angle(r, i)), nil
	}
	c, angle := s.measured(r)
	g.angles.Store(i, angle)
	return c.photograph(), nil
}

func uniform(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func logUniform(r *rand.Rand, low, high float64) float64 {
	return math.Exp(uniform(r, math.Log(low), math.Log(high)))
}

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }
