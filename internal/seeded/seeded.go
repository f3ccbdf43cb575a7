// Package seeded makes property tests try the same cases on every run. To try
// others, pass -rapid.seed, with 0 for a new seed each time.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // declares the flags
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}
