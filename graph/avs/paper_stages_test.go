package avs_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

// fewGreys has neighbours that are often alike.
func fewGreys(width, height, channels int) *data.Image {
	r, img := rand.New(rand.NewPCG(5, 5)), data.NewImage(width, height, channels)
	for i := range img.Pix {
		img.Pix[i] = uint8(40 + 80*r.IntN(3) + r.IntN(3))
	}
	return img
}

// lineDetectors wires soma i to both neighbours along orientation order[i].
func lineDetectors(order [4]int) *avs.Paper {
	s := avs.PaperDefaults()
	s.Branches, s.Hidden, s.Threshold, s.Levels = 1, nil, 2, 3
	m := must(avs.NewPaper(s, data.Orientations(), 1))
	w, q := m.Dendrite.Synapse.W.Data(), m.Dendrite.Synapse.Q.Data()
	for i := range w {
		if w[i], q[i] = 0.02*float32(i%7), -0.8; i%9 > 0 && (i%9-1)%4 == order[i/9] {
			w[i], q[i] = 1.4, 0.6
		}
	}
	return m
}

func TestPixelStagesMatchRespond(t *testing.T) {
	for _, size := range [][3]int{{3, 3, 3}, {37, 11, 3}, {700, 14, 1}} {
		order, img := [4]int{1, 2, 3, 0}, fewGreys(size[0], size[1], size[2])
		m := lineDetectors(order)
		m.Settings.Silence = img.Channels == 3
		stages := must(probe.Record(m, img))
		// compare takes a table with a row for each window, and a map of the image for each column.
		compare := func(name string, want []float32, columns int, got func(column int) []float32) {
			for column := range columns {
				for pixel, v := range got(column) {
					x, y, expected := pixel%img.Width, pixel/img.Width, float32(0)
					if 0 < x && x < img.Width-1 && 0 < y && y < img.Height-1 {
						expected = want[((y-1)*(img.Width-2)+x-1)*columns+column]
					}
					if math.Abs(float64(v-expected)) > 1e-5 {
						t.Fatalf("%v: %s %d at (%d, %d) is %v, want %v", size, name, column, x, y, v, expected)
					}
				}
			}
		}
		for c := range 3 {
			g := G.NewGraph()
			nodes := map[string]*G.Node{"dendrite/soma": m.Respond(op.Input(g, "windows",
				layers.Windows(img.Plane(c), img.Width, img.Height)))}
			for _, path := range []string{"onoff", "dendrite/synapse", "dendrite/branch", "dendrite/membrane"} {
				nodes[path] = g.ByName(path)[0]
			}
			reference := must(op.Compile(g.AllNodes(), nil))
			for path, node := range nodes {
				s := must(stages.Find(path))
				compare(path, reference.Floats(node), s.Units()/3,
					func(i int) []float32 { return s.Unit(c*s.Units()/3 + i) })
			}
		}
	}
	if _, err := probe.Record(lineDetectors([4]int{}), data.NewImage(2, 9, 1)); err == nil {
		t.Error("an image with no window has maps")
	}
}

func TestABlindChannelAbstainsInTheFeatureMaps(t *testing.T) {
	red := data.NewImage(9, 7, 3)
	copy(red.Pix[3*9+2:], []uint8{200, 200, 200, 200, 200})
	stages := must(probe.Record(lineDetectors([4]int{0, 1, 2, 3}), red))
	features, cones := must(stages.Find("features")), must(must(stages.Find("cone")).Floats())
	const middle = 3*9 + 4
	want := must(stages.Find("dendrite/soma")).Unit(0)[middle] * cones[0] / (cones[0] + cones[1] + cones[2] + cones[3])
	if got := features.Unit(0); math.Abs(float64(got[middle]-want)) > 1e-6 || want < 0.4 || got[9+1] != 0 {
		t.Errorf("the map of 0 degrees is %v, and should be %v on the bar", got, want)
	}
	// A green bar across it has contrast there, and disagrees.
	for y := 1; y < 6; y++ {
		red.Plane(1)[y*9+4] = 200
	}
	stages = must(probe.Record(lineDetectors([4]int{0, 1, 2, 3}), red))
	if got := must(stages.Find("features")).Unit(0); got[middle] > 0.01 {
		t.Errorf("the green channel did not veto: %v", got)
	}
}

func TestMapsAreWhatThePoolSums(t *testing.T) {
	photo, deep := must(data.Objects(1, 1).Image(0)), make([]float32, 100*100)
	for i := range deep {
		deep[i] = float32(1000 + 300*wave(float64(i%100), float64(i/100), 30, 17))
	}
	deep[5050] = 60000 // a bead, which is clipped
	noisy := must(data.SaltAndPepper(data.Bars(1, 1), 0.1, 1).Image(0))
	for i, img := range []*data.Image{photo, noisy, data.FromFloats(100, 100, 1, deep)} {
		stages := must(probe.Record(lineDetectors([4]int{0, 1, 2, 3}), img))
		for unit, want := range must(must(stages.Find("pool")).Floats()) {
			got := vek32.Sum(must(stages.Find("dendrite/soma")).Unit(unit))
			if want == 0 || math.Abs(float64(got/want-1)) > 1e-3 {
				t.Errorf("image %d, unit %d: the map sums to %v, and the pool holds %v", i, unit, got, want)
			}
		}
	}
}

func TestCircuitNamesSomasByWhatTheyDetect(t *testing.T) {
	if n := lineDetectors([4]int{1, 2, 3, 0}).Circuit()[0]; n.Name != "45°" || n.Formula() != "NE AND SW" {
		t.Errorf("got %s: %s", n.Name, n.Formula())
	}
	if n := lineDetectors([4]int{2, 2, 2, 2}).Circuit()[3]; n.Name != "3" || n.Formula() != "N AND S" {
		t.Errorf("got %s: %s", n.Name, n.Formula())
	}
}

func TestWiredPoolsCountsOfTrueWindows(t *testing.T) {
	img := data.NewImage(9, 7, 1)
	copy(img.Pix[3*9+2:], []uint8{200, 200, 200, 200, 200})
	// E AND W holds on the line's 3 inner pixels, and on the 7 beside it above and below.
	pool := must(must(must(probe.Record(lineDetectors([4]int{1, 2, 3, 0}).Wired(), img)).Find("pool")).Floats())
	if pool[0] != 17 || pool[2] != 6 {
		t.Errorf("pooled %v", pool[:4])
	}
}

func TestTrainedCircuitKeepsItsAccuracy(t *testing.T) {
	m := must(avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1))
	m.Settings.Threshold = 0
	must(train.Fit(m, data.Bars(2000, 1), train.Defaults()))
	if metrics := must(train.Evaluate(m.Wired(), data.Bars(1000, 2))); metrics.Accuracy < 0.99 {
		t.Errorf("the circuit scores %v", metrics)
	}
}
