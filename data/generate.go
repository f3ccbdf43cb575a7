package data

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// A stimulus is a kind of generated image.
type stimulus struct {
	// angle picks image i's orientation; NaN for none.
	angle func(r *rand.Rand, i int) float64
	draw  func(r *rand.Rand, angle float64) *Image
}

type generated struct {
	name string
	n    int
	seed uint64
	kind func(i int) stimulus
}

func generate(name string, n int, seed uint64, s stimulus) Dataset {
	return generated{name, n, seed, func(int) stimulus { return s }}
}

func (g generated) Len() int          { return g.n }
func (g generated) Classes() []string { return Orientations() }

func (g generated) Label(i int) Label {
	return AngleLabel(fmt.Sprintf("%s-%06d", g.name, i), g.kind(i).angle(random(g.seed, g.name, i), i))
}

func (g generated) Image(i int) (*Image, error) {
	r, s := random(g.seed, g.name, i), g.kind(i)
	return s.draw(r, s.angle(r, i)), nil
}

func uniform(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func logUniform(r *rand.Rand, low, high float64) float64 {
	return math.Exp(uniform(r, math.Log(low), math.Log(high)))
}

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }
