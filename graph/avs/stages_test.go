package avs_test

import (
	"slices"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/probe"
)

func TestBankStagesAreMaps(t *testing.T) {
	m := must(avs.NewBank(avs.BankDefaults(), data.Orientations(), 1))
	bar := data.NewPattern("bar")
	bar.Offset = 20
	stages := must(probe.Record(m, must(bar.Image())))
	// The bar's top row is 10, and N is unlike the centre along it.
	north := must(stages.Find("onoff")).Unit(2)
	if got := []float32{north[9*64+32], north[10*64+32], north[11*64+32]}; !slices.Equal(got, []float32{1, 0, 1}) {
		t.Errorf("N is %v across the bar's top", got)
	}
	cell := must(stages.Find("object/cell")).Unit(0)
	if len(cell) != 256 || cell[2*16+8] == 0 || cell[13*16+8] != 0 {
		t.Errorf("the sheet does not show the bar at its top: %v", cell)
	}
	if attend := must(stages.Find("object/attend/edges")); !slices.Equal(attend.Shape(), []int{16, 16}) {
		t.Errorf("attention has the shape %v", attend.Shape())
	}
}
