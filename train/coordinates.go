package train

import (
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
)

// coordinates relate the unknowns x of a search to the free weights, laid end to end:
//
//	weight i = origin[i] + x[unknown[i]]
//
// Weights that are tied share an unknown, and so move together, as they do under a shared gradient.
type coordinates struct {
	origin  []float64
	unknown []int
	n       int // unknowns
}

// held stands for the unknown of a weight that does not move.
const held = -1

// findTies gives each free weight its unknown, when the given share of training is done.
func (c *coordinates) findTies(m graph.Model, free []*layers.Param, progress float64) {
	c.unknown, c.n = c.unknown[:0], 0
	for _, p := range free {
		marks, first := regularised(m, p, progress), map[mark]int{}
		for i := range p.Data() {
			unknown := c.n
			if marks != nil {
				if earlier, tied := first[marks[i]]; tied {
					unknown = earlier
				} else if marks[i][0] == marks[i][1] && marks[i][1] == marks[i][2] {
					unknown = held
				}
				first[marks[i]] = unknown
			}
			c.unknown, c.n = append(c.unknown, unknown), max(c.n, unknown+1)
		}
	}
	c.n = max(c.n, 1) // which moves nothing, if all are held
}

// A mark is what a [Regulariser] makes of three random gradients of a weight. Weights that it ties have the same
// mark, and one whose gradient it discards has three equal numbers. With fewer, marks might agree by chance.
type mark [3]float32

// regularised returns the mark of each weight, or nil if the model leaves p's gradient as it is.
func regularised(m graph.Model, p *layers.Param, progress float64) []mark {
	regulariser, ok := m.(Regulariser)
	if !ok {
		return nil
	}
	r, changed := rand.New(rand.NewPCG(0, 0)), false
	marks, random := make([]mark, len(p.Data())), make([]float32, len(p.Data()))
	for k := range len(mark{}) {
		for i := range random {
			random[i] = r.Float32()
		}
		grad := slices.Clone(random)
		regulariser.Regularise(p, grad, progress)
		changed = changed || !slices.Equal(grad, random)
		for i, g := range grad {
			marks[i][k] = g
		}
	}
	if !changed {
		return nil
	}
	return marks
}

// centre makes the present weights the origin.
func (c *coordinates) centre(free []*layers.Param) {
	c.origin = c.origin[:0]
	for _, p := range free {
		for _, w := range p.Data() {
			c.origin = append(c.origin, float64(w))
		}
	}
}

// place sets the weights of params, which are the free parameters or copies of them.
func (c *coordinates) place(params []*layers.Param, x []float64) {
	i := 0
	for _, p := range params {
		w := p.Data()
		for j := range w {
			if k := c.unknown[i]; k != held {
				w[j] = float32(c.origin[i] + x[k])
			} else {
				w[j] = float32(c.origin[i])
			}
			i++
		}
	}
}

// gather adds the parameters' gradients to that of the unknowns.
func (c *coordinates) gather(grad []float64, grads [][]float32) {
	i := 0
	for _, own := range grads {
		for _, g := range own {
			if k := c.unknown[i]; k != held {
				grad[k] += float64(g)
			}
			i++
		}
	}
}
