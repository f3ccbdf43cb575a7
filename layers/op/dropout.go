package op

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"
)

// Dropout zeroes each element, or each whole image, with a probability, and
// scales up the rest. What it drops of image i depends only on stream and on seeds[i].
func Dropout(x, seeds *G.Node, rate float64, whole bool, stream uint64) *G.Node {
	need(size(seeds) == x.Shape()[0] && 0 <= rate && rate < 1, "dropout", x, seeds)
	return Op{
		Kind: "dropout", Shape: x.Shape(), Fixed: 1,
		Run: func(out []float32, in Args) {
			eachShare(size(seeds), len(out), func(i, from, to int) {
				var r rand.PCG
				r.Seed(stream, uint64(math.Float32bits(in.Floats(1)[i]))*0x9e3779b97f4a7c15)
				var gain float32
				for j, v := range in.Floats(0)[from:to] {
					if j == 0 || !whole {
						gain = float32(flag(float64(r.Uint64()>>11) >= rate*(1<<53))) / float32(1-rate)
					}
					out[from+j] = gain * v
				}
			})
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{Dropout(dy, seeds, rate, whole, stream)} },
	}.Apply(x, seeds)
}
