package cli

import (
	"testing"

	"github.com/striate/striate/data"
)

func TestGeneratedTracingsReadBack(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate micrographs -n 4 -o traced")
	source, err := data.DefaultReader().Traced("traced")
	if b.check(err); source.Train.Len() != 4 {
		t.Errorf("%d images were read back", source.Train.Len())
	}
}
