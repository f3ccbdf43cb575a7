package lissom

import (
	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A Projection gives each unit of a sheet its own field of weights, which are
// positive and sum to 1. A weight of 0 is an absent link, and stays so.
type Projection struct {
	Wiring
	W        *layers.Param // [sheet, sheet, planes, width, width]
	Strength float32       // by which the weighted sum is multiplied; not negative
}

// newProjection returns a projection whose weights are in proportion to weight,
// which is given each link's offset from the centre of its field.
func newProjection(path string, w Wiring, strength float64, weight func(dx, dy int) float64) *Projection {
	weights := op.Tensor(pages.Floats(w.Side*w.Side*w.Size()), w.Side, w.Side, w.Planes, w.Width(), w.Width())
	p := &Projection{Wiring: w, W: &layers.Param{Path: path, Value: weights}, Strength: float32(strength)}
	p.rewire(func(_ float32, dx, dy int) float32 { return max(float32(weight(dx, dy)), kernel.Faintest) })
	return p
}

// Field returns the weights of a unit, [planes, width, width]. Units count row by row from the top.
func (p *Projection) Field(unit int) []float32 { return p.W.Data()[unit*p.Size():][:p.Size()] }

// rewire gives each link the weight that change returns, and normalises the fields that it changed.
func (p *Projection) rewire(change func(weight float32, dx, dy int) float32) {
	for unit := range p.Side * p.Side {
		field, changed := p.Field(unit), false
		p.Visit(unit, func(i, dx, dy int) {
			if w := change(field[i], dx, dy); w != field[i] {
				field[i], changed = w, true
			}
		})
		if sum := vek32.Sum(field); changed && sum > 0 {
			vek32.DivNumber_Inplace(field, sum)
		}
	}
}

// Prune removes the links that are weaker than least, and normalises the rest.
func (p *Projection) Prune(least float32) {
	p.rewire(func(weight float32, _, _ int) float32 {
		if weight < least {
			return 0
		}
		return weight
	})
}
