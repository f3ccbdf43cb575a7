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
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴/φ, which spreads a seed over all the bits (Knuth's Fibonacci hashing)
	kept := 1 / float32(1-rate)
	return Op{
		Kind: "dropout", Shape: x.Shape(), Fixed: 1,
		Run: func(out []float32, in Args) {
			eachShare(size(seeds), len(out), func(i, from, to int) {
				var r rand.PCG
				r.Seed(stream, uint64(math.Float32bits(in.Floats(1)[i]))*golden)
				var gain float32
				for j, v := range in.Floats(0)[from:to] {
					if j == 0 || !whole {
						draw := float64(r.Uint64() >> 11) // uniform below 2⁵³
						gain = kept * float32(flag(draw >= rate*(1<<53)))
					}
					out[from+j] = gain * v
				}
			})
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{Dropout(dy, in[1], rate, whole, stream)} },
	}.Apply(x, seeds)
}

// flag is 1 or 0, without a branch to mispredict.
func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
