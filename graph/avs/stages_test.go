package avs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/probe"
)

func TestBankStagesAreMaps(t *testing.T) {
	m := must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1))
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

func TestDetectorShowsThePapersStages(t *testing.T) {
	red := data.NewImage(128, 128, 3)
	for y := 20; y < 32; y++ {
		copy(red.Plane(0)[y*128+30:], slices.Repeat([]uint8{200}, 70))
	}
	stages := must(probe.Record(avs.Default(), red))
	pool, cone := must(stages.Find("pool")), must(stages.Find("cone"))
	if !slices.Equal(pool.Shape(), []int{3, 16, 32, 32}) || !slices.Equal(cone.Shape(), []int{16, 32, 32}) {
		t.Fatalf("pool is %v, and cone %v", pool.Shape(), cone.Shape())
	}
	// Green sees nothing, and abstains: at the bar's edge the cones follow red.
	const edge, ground = 5*32 + 16, 25*32 + 16
	for unit := range 16 {
		inRed, inGreen, and := pool.Unit(unit), pool.Unit(16+unit), cone.Unit(unit)
		if inGreen[edge] != inGreen[ground] || math.Abs(float64(inRed[edge]-and[edge])) > 1e-3 {
			t.Errorf("unit %d: red %v, green %v, cone %v", unit, inRed[edge], inGreen[edge], and[edge])
		}
	}
	if mask := must(stages.Find("object/attend/extent")).Unit(0); mask[6*32+16] < 0.5 || mask[ground] > 0.01 {
		t.Errorf("the mask is %v on the bar, and %v off it", mask[6*32+16], mask[ground])
	}
}
