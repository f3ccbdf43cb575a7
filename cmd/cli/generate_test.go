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

// deepBars are written as TIFFs.
type deepBars struct{ data.Dataset }

func (deepBars) Image(i int) (*data.Image, error) {
	return data.FromFloats(3, 3, 1, []float32{0, 0, 0, 500, 500, 500, 0, 0, float32(i)}), nil
}

func TestAGeneratedListNamesTheFilesThatWereWritten(t *testing.T) {
	b := scratch(t)
	list, err := writeDataset(deepBars{data.Bars(4, 1)}, "deep")
	b.check(err)
	b.run(0, "eval -data "+list)
}
