package retinotopy

import (
	"context"
	"image"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/viterin/vek/vek32"
	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func tiny(classes []string, seed uint64) *Model {
	s := Defaults()
	s.Size, s.Field = 16, 40
	return must(New(s, classes, seed))
}

func same(a, b []*layers.Param) bool {
	return slices.EqualFunc(a, b, func(p, q *layers.Param) bool { return slices.Equal(p.Data(), q.Data()) })
}

// spots are oblong black images with one red or green square.
type spots struct{ n, first int }

func (d spots) Len() int          { return d.n }
func (d spots) Classes() []string { return []string{"red", "green"} }

func (d spots) Label(i int) data.Label {
	r := data.Random(1, "spots", d.first+i)
	return data.Label{Class: i % 2, Angle: math.NaN(),
		Target: data.NewTarget(image.Rect(0, 0, 12, 12).Add(image.Pt(r.IntN(68), r.IntN(36))))}
}

func (d spots) Image(i int) (*data.Image, error) {
	img, box := data.NewImage(80, 48, 3), d.Label(i).Target.Box
	for j := range img.Plane(0) {
		if image.Pt(j%80, j/80).In(box) {
			img.Plane(i % 2)[j] = 255
		}
	}
	return img, nil
}

// A box that did not move with its image would teach the wrong place here.
func TestFindsWhatItLearnedFromBoxes(t *testing.T) {
	d, c := spots{200, 0}, train.Defaults()
	c.Rate, c.MinSteps, c.Epochs, c.Batch, c.Flip, c.Shift = 0.005, 130, 0, 16, true, 0.05
	m := tiny(d.Classes(), 1)
	must(train.Fit(m, d, c))
	eye, found, d := NewEye(m), map[string]int{}, spots{20, 1000}
	for i := range d.Len() {
		img, label := must(d.Image(i)), d.Label(i)
		inside := func(p image.Point) bool { return p.In(label.Target.Box) }
		search := must(eye.Search(img))
		look, interest, err := eye.Saccade(img)
		p := must(graph.Predict(m, img))[0]
		if err != nil || len(interest) != cells || math.Abs(p.Confidence-look.Confidence) > 1e-4 {
			t.Fatalf("the saccade saw %v (%v), but Predict %+v", look, err, p)
		}
		for name, hit := range map[string]bool{
			"pointing": search.Points(label.Class, inside), "prior": inside(search.Best(label.Class).Pixel()),
			"no prior": search.Best(NoPrior).Class == label.Class, "where": inside(look.Pixel()) &&
				look.Class == label.Class,
		} {
			if found[name] += 0; hit {
				found[name]++
			}
		}
	}
	if p := must(graph.Predict(m, data.NewImage(80, 48, 3)))[0]; p.Confidence > 0.55 {
		t.Errorf("an empty image gave %+v", p)
	}
	for name, n := range found {
		if n < 17 {
			t.Errorf("%s: %d of 20", name, n)
		}
	}
}

func TestRunsRepeatOnAnyCoresAndAcrossACheckpoint(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	d, c := data.Scenes(9, 1), train.Defaults()
	c.Epochs, c.MinSteps, c.Batch = 2, 0, 4
	whole, resumed, path := tiny(d.Classes(), 1), tiny(d.Classes(), 2), filepath.Join(t.TempDir(), "saved")
	must(train.Fit(whole, d, c))

	runtime.GOMAXPROCS(3)
	ctx, stop := context.WithCancel(t.Context())
	first, second := must(train.New(tiny(d.Classes(), 1), d, c)), must(train.New(resumed, d, c))
	_ = first.Run(ctx, func() error { stop(); return nil })
	must(0, first.Checkpoint(path))
	must(0, second.Resume(must(graph.ReadFile(path))))
	must(0, second.Run(t.Context(), nil))
	if must(0, graph.Save(resumed, path)); !same(whole.Params(), must(Load(path)).Params()) {
		t.Error("the weights differ")
	}
}

func TestTakesAnyCNNAndItsWeights(t *testing.T) {
	d, c := data.Scenes(4, 1), train.Defaults()
	c.Epochs, c.MinSteps, c.Batch = 1, 0, 2
	for _, name := range []string{"lenet", "cnn4", "resnet18", "efficientnet_b0"} {
		s := Defaults()
		s.Network, s.Size = name, 16
		m, theirs := must(New(s, d.Classes(), 1)), must(cnn.New(name, cnn.Settings{Size: 16, Fit: "crop", Wrap: "none"},
			d.Classes(), 2))
		if must(0, m.Init(must(graph.Pack(theirs)))); !same(m.What.Params(), theirs.Params()) {
			t.Errorf("%s: the weights were not taken", name)
		}
		if must(train.Fit(m, d, c)); same(m.What.Params(), theirs.Params()) {
			t.Errorf("%s: nothing was learned", name)
		}
	}
}

func TestAnglesGetANetworkThatSeesRotation(t *testing.T) {
	s := Defaults()
	if got := must(New(s, data.Orientations(), 1)).Settings.Network; got != "cnn4" {
		t.Errorf("the network is %s", got)
	}
	s.Network = "cnn6"
	if _, err := New(s, data.Orientations(), 1); err == nil {
		t.Error("cnn6 was taken")
	}
}

func TestTheRetinaSuitsSmallWholeImagesAndAveragesFineDetail(t *testing.T) {
	spokes := data.NewImage(64, 64, 1) // one for each column, so that single samples all miss them
	for i := range spokes.Pix {
		spokes.Pix[i] = uint8(128 + 100*math.Cos(16*math.Atan2(float64(i/64)-31.5, float64(i%64)-31.5)))
	}
	s := Defaults()
	s.Learn, s.Field = "whole", 32
	if got := must(New(s, data.ShapeNames(), 1)).Settings; got.Size != 32 || got.Fovea*16 != 3 || got.Smooth != 2 {
		t.Errorf("at 32 pixels the settings are %+v", got)
	}
	for smooth, want := range map[int]float64{0: 128, 1: 228} {
		s.Size, s.Field, s.Smooth = 16, 64, smooth
		cortex, _, err := NewEye(must(New(s, data.ShapeNames(), 1))).View(spokes, Fixation{32, 32})
		must(0, err)
		if got, _, _, _ := cortex.At(5, 1).RGBA(); math.Abs(float64(got>>8)-want) > 10 {
			t.Errorf("with smooth=%d a cell of the second ring is %v, not %v", smooth, got>>8, want)
		}
	}
}

func TestTwoTurnsAnswerAlikeBetweenThePoolsStrides(t *testing.T) {
	img := must(data.Scenes(1, 1).Image(0))
	for turns, alike := range map[int]bool{0: true, 1: false} {
		s := Defaults()
		s.Learn, s.Size, s.Turns = "whole", 24, turns // a quarter turn is six columns
		m := must(New(s, data.ShapeNames(), 1))
		p := must(graph.Predict(m, img, data.Rotate(img, 90)))
		if apart := vek32.ManhattanDistance(p[0].Probabilities, p[1].Probabilities); alike != (apart < 1e-5) {
			t.Errorf("with turns=%d, a quarter turn moves the probabilities by %v", turns, apart)
		}
		paths := map[string]int{}
		for _, stage := range must(probe.Record(m, img)) {
			if paths[stage.Path]++; paths[stage.Path] > 1 {
				t.Errorf("two stages are named %q", stage.Path)
			}
		}
	}
}

func TestWindowsAreTheLargestDiscsInTheImage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := frame{float64(rapid.IntRange(10, 3000).Draw(t, "width")),
			float64(rapid.IntRange(10, 3000).Draw(t, "height"))}
		cell := rapid.IntRange(0, cells-1).Draw(t, "cell")
		w := size.window(size.fixation(cell))
		x, y, a, b := float64(w[0]), float64(w[1]), float64(w[2]), float64(w[3])
		for _, zero := range []float64{
			x + 0.9 - 0.18*float64(cell%11), y + 0.9 - 0.18*float64(cell/11), max(math.Abs(x)+a, math.Abs(y)+b) - 1,
			a*size.width/(b*size.height) - 1,
		} {
			if math.Abs(zero) > 1e-5 || size.cell(size.fixation(cell)) != cell {
				t.Fatalf("the window is %v", w)
			}
		}
	})
}

func TestLooksAgreeWithTheSearchFromManyGoroutines(t *testing.T) {
	img, eye := must(spots{1, 0}.Image(0)), NewEye(tiny([]string{"a", "b"}, 1))
	search := must(eye.Search(img))
	var wg sync.WaitGroup
	for _, cell := range []int{0, 17, centre, cells - 1} {
		wg.Go(func() {
			look := must(eye.Look(img, search[cell].Fixation))[0]
			if math.Abs(float64(look.Logits[0]-search[cell].Logits[0])) > 1e-4 {
				t.Errorf("cell %d: %v alone, but %v in the search", cell, look.Logits, search[cell].Logits)
			}
		})
	}
	wg.Wait()
	if _, err := eye.Look(img, Fixation{1, 1}, Fixation{5, 49}); err == nil ||
		!strings.Contains(err.Error(), "fixation 2, (5, 49), is outside") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkEye gives the time for one scene, with every core busy.
func BenchmarkEye(b *testing.B) {
	img, eye := must(data.Scenes(1, 1).Image(0)), NewEye(must(New(Defaults(), data.ShapeNames(), 1)))
	for name, run := range map[string]func(){
		"search": func() { must(eye.Search(img)) }, "saccade": func() { _, _, _ = eye.Saccade(img) },
	} {
		b.Run(name, func(b *testing.B) {
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					run()
				}
			})
		})
	}
}
