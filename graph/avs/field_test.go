package avs

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

var (
	_ train.Sampler = (*Field)(nil)
	_ train.Scorer  = (*Field)(nil)
)

func smallField(t *testing.T) *Field {
	s := FieldDefaults()
	s.Thresholds, s.Coarse, s.Fine, s.Depth = []int{50}, []int{2, 2, 2}, []int{2, 2}, 1
	m, err := NewField(s, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAFieldLearnsThroughItsDendrites(t *testing.T) {
	m, c := smallField(t), train.Defaults()
	c.Solver, c.Rate, c.Epochs, c.MinSteps, c.Batch = optim.NewSOAP(0), 0.01, 1, 0, 4
	start := slices.Clone(m.cones.dendrite.Synapse.W.Data())
	if _, err := train.Fit(m, data.Micrographs(400, 1), c); err != nil {
		t.Fatal(err)
	}
	score, err := m.Score(data.Micrographs(21, 2))
	if err != nil || score["local_error"] > 28 || slices.Equal(start, m.cones.dendrite.Synapse.W.Data()) {
		t.Errorf("score %v, where chance is 45; %v", score, err)
	}
}

// The cones are the weighted geometric mean of the channels' pools, which the probe sums in a plain loop.
func TestConesAreTheProductOfThePools(t *testing.T) {
	r, img := rand.New(rand.NewPCG(1, 1)), data.NewImage(cropSide, cropSide, 3)
	for i := range img.Plane(0) {
		img.Plane(0)[i] = uint8(r.IntN(200))
		img.Plane(2)[i] = 255 - img.Plane(0)[i] // as much contrast as red, while green has none
	}
	m := smallField(t)
	stages, err := probe.Record(m, img)
	if err != nil {
		t.Fatal(err)
	}
	pool, cone := stageAt(stages, "pool/2"), stageAt(stages, "cone/2")
	for unit := range 16 {
		red, blue := pool.Unit(unit), pool.Unit(32+unit)
		for i, got := range cone.Unit(unit) {
			and := math.Sqrt(float64((1 + red[i]) * (1 + blue[i])))
			if want := and - 1; math.Abs(float64(got)-want) > 1e-3 {
				t.Fatalf("unit %d, cell %d: %v, want %v", unit, i, got, want)
			}
		}
	}
}

func TestGradientsOfTheFieldsLosses(t *testing.T) {
	for _, absolute := range []float32{0, 1} {
		r, g := rand.New(rand.NewPCG(1, 1)), G.NewGraph()
		y, traced := gradcheck.Random(g, r, "y", -1, 1, 1, 16), make([]float32, 17)
		traced[1], traced[2], traced[9], traced[16] = 2, 1, 0.5, absolute
		gradcheck.Check(t, imageLoss("length", y, op.Constant(g, traced, 1, 17), lengthLoss(8)), y)
	}
	r, g := rand.New(rand.NewPCG(1, 1)), G.NewGraph()
	y := gradcheck.Random(g, r, "y", -1, 1, 1, 12)
	traced := op.Constant(g, []float32{0.6, 0.8, 1, 1, 1, 0, 0.5, -1, 0, 0, 0, 0}, 1, 12)
	gradcheck.Check(t, imageLoss("vector", y, traced, vectorLoss), y)
}

func TestTargetsKeepLengthAndAngle(t *testing.T) {
	var f graph.Features
	appendTargets(&f, []data.Point{{X: 60.3, Y: 41.8, Angle: 178, Length: 5, Width: 9}}, cropAt(10, 0))
	var length, moment float64
	for i, v := range f.Floats[vectorTargets:][:lengthTargets-1] {
		angle := (float64(i%orientation.CellBins) + 0.5) * 180 / orientation.CellBins
		length, moment = length+float64(v), moment+float64(v)*orientation.Signed(angle)
	}
	v := f.Floats[4*blockIndex(50, 42, cropSide):]
	if math.Abs(length-5) > 1e-4 || math.Abs(moment/length+2) > 1e-3 || math.Abs(float64(v[1])+0.0698) > 1e-3 {
		t.Errorf("length %v at %v degrees, vector %v", length, moment/length, v[:4])
	}
}

func TestTilesCoverTheFrameOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := 32*rapid.IntRange(1, 150).Draw(t, "width"), 32*rapid.IntRange(1, 70).Draw(t, "height")
		frame := image.Rect(-3, -5, width-3, height-5)
		halo, area := 32*rapid.IntRange(1, 12).Draw(t, "halo"), 0
		tiles := tilesOf(frame, halo)
		for i, tile := range tiles {
			area += tile.kept.Dx() * tile.kept.Dy()
			aligned := tile.seen.Min.Sub(frame.Min).Mod(image.Rect(0, 0, 32, 32)) == image.Point{}
			if !aligned || !tile.seen.In(frame) || tile.seen.Size() != tiles[0].seen.Size() ||
				!tile.kept.Inset(-halo).Intersect(frame).In(tile.seen) {
				t.Fatalf("tile %d is %v", i, tile)
			}
		}
		if area != frame.Dx()*frame.Dy() {
			t.Fatalf("the tiles keep %d pixels of %v", area, frame)
		}
	})
}

func TestEveryStageOfAFieldCanBeRead(t *testing.T) {
	stages, err := probe.Record(smallField(t), data.NewImage(40, 40, 3))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range stages {
		if values := s.Unit(0); len(values) != s.Width*s.Height {
			t.Errorf("%s has %d values, for %dx%d", s.Path, len(values), s.Width, s.Height)
		}
	}
	if least := slices.Min(stageAt(stages, "lengths").Unit(3)); !(least > 0) {
		t.Errorf("a length of %v", least)
	}
}
