package data

import "math/rand/v2"

// Random returns the generator for item i of a named stream, for datasets that
// are generated outside this package.
func Random(seed uint64, stream string, i int) *rand.Rand { return random(seed, stream, i) }
