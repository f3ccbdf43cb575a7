package cnn

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func tiny(name string, classes []string, seed uint64) *Model {
	return must(New(name, Settings{Size: 32, Fit: "crop", Wrap: "none", BFloat16: true}, classes, seed))
}

func same(a, b []*layers.Param) bool {
	return slices.EqualFunc(a, b, func(p, q *layers.Param) bool { return slices.Equal(p.Data(), q.Data()) })
}

func TestParameterCountsArePyTorchs(t *testing.T) {
	for name, want := range map[string]int{
		"lenet": 1628216, "cnn4": 76900, "resnet18": 11178564, "resnet50": 23516228,
		"resnet101": 42508356, "efficientnet_b0": 4012672,
	} {
		if got := graph.CountParams(must(New(name, Defaults(), data.Orientations(), 1)).Params()); got != want {
			t.Errorf("%s has %d parameters, want %d", name, got, want)
		}
	}
}

func TestRunsRepeatOnAnyCoresAndAcrossACheckpoint(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, batch := range map[string]int{"cnn4": 70, "resnet18": 5, "efficientnet_b0": 5} {
		bars, c := data.Bars(batch+1, 1), train.Defaults()
		c.Rate, c.Epochs, c.MinSteps, c.Batch, c.Flip, c.Shift, c.Rotate = 1e-3, 2, 0, batch, true, 0.1, 20
		runtime.GOMAXPROCS(1)
		whole := tiny(name, bars.Classes(), 1)
		must(train.Fit(whole, bars, c))

		runtime.GOMAXPROCS(3)
		ctx, stop := context.WithCancel(t.Context())
		first, path := must(train.New(tiny(name, bars.Classes(), 1), bars, c)), filepath.Join(t.TempDir(), "checkpoint")
		_ = first.Run(ctx, func() error { stop(); return nil })
		must(0, first.Checkpoint(path))
		resumed := tiny(name, bars.Classes(), 2)
		second := must(train.New(resumed, bars, c))
		must(0, second.Resume(must(graph.ReadFile(path))))
		if must(0, second.Run(t.Context(), nil)); !same(whole.Params(), resumed.Params()) {
			t.Errorf("%s: the weights differ", name)
		}
	}
}

// A false label, or a cache that kept one view of each image, would teach nothing here.
func TestLearnsOrientationUnderAugmentation(t *testing.T) {
	m, c := must(New("cnn4", Settings{Size: 16, Fit: "crop", Wrap: "none"}, data.Orientations(), 1)), train.Defaults()
	c.Rate, c.MinSteps, c.Batch, c.Flip, c.Rotate = 3e-3, 300, 16, true, 180
	must(train.Fit(m, stripes{0, 16}, c)) // all at 0 degrees, so only augmentation shows the other classes
	path := filepath.Join(t.TempDir(), "model")
	must(0, graph.Save(m, path))
	for _, angle := range []float64{0, 45, 90, 135} {
		if got := must(train.Evaluate(must(Load(path)), stripes{angle, 8})); got.Accuracy < 1 {
			t.Errorf("at %v degrees: %v", angle, got)
		}
	}
}

type stripes struct {
	angle float64
	n     int
}

func (s stripes) Len() int             { return s.n }
func (s stripes) Classes() []string    { return data.Orientations() }
func (s stripes) Label(int) data.Label { return data.AngleLabel("stripes", s.angle) }

func (s stripes) Image(i int) (*data.Image, error) {
	img, across := data.NewImage(16, 16, 1), [][2]int{{0, 1}, {1, 1}, {1, 0}, {1, -1}}[int(s.angle/45)]
	for p := range img.Pix {
		img.Pix[p] = uint8((p%16*across[0] + p/16*across[1] + 16 + i) / 3 % 2 * 255)
	}
	return img, nil
}

// asTorch names and shapes a model's tensors as torchvision does, without rearranging them.
func asTorch(m *Model) *graph.File {
	f := &graph.File{Path: "torch", Tensors: map[string]safetensors.TensorView{}}
	for _, p := range m.Params() {
		shape := p.Value.Shape().Clone()
		slices.Reverse(shape)
		q := layers.NewParam(torchName(p), nil, 0, shape...)
		copy(q.Data(), p.Data())
		f.Put([]*layers.Param{q})
	}
	return f
}

func TestInitReplacesTheClassifierWhenClassesDiffer(t *testing.T) {
	donor := tiny("resnet18", []string{"a", "b"}, 1)
	donor.Classifier.B.Data()[0], donor.params[3].Data()[0] = 7, 7
	own, torch := must(graph.Pack(donor)), asTorch(donor)
	for _, c := range []struct {
		from    *graph.File
		classes string
		kept    bool
	}{{own, "a b", true}, {own, "a c", false}, {torch, "a c", true}, {torch, "a b c", false}} {
		m := tiny("resnet18", strings.Fields(c.classes), 2)
		must(0, m.Init(c.from))
		mean, bias := m.params[3].Data()[0], m.Classifier.B.Data()
		if mean != 7 || bias[0] == 7 != c.kept {
			t.Errorf("classes %s from %q: the body's mean is %v, and the bias %v", c.classes, c.from.Path, mean, bias)
		}
	}
	torch.Tensors["layer1.2.conv1.weight"] = torch.Tensors["conv1.weight"] // as in resnet34
	if err := donor.Init(torch); err == nil || !strings.Contains(err.Error(), "layer1.2.conv1.weight") {
		t.Errorf("a deeper network gives %v", err)
	}
}

func TestAnOblongPictureIsSeenWholeOnItsMean(t *testing.T) {
	img, s := data.NewImage(32, 8, 1), Defaults()
	for y := range 8 {
		copy(img.Pix[32*y:], slices.Repeat([]uint8{200}, 8)) // a square at the left end
	}
	must(0, s.Suit(data.Subset(pictures{img: img}, []int{0})))
	var f graph.Features
	must(0, s.Encode(img, &f))
	want := slices.Concat(slices.Repeat([]uint8{50}, 12*32), img.Pix, slices.Repeat([]uint8{50}, 12*32))
	if s.Size != 32 || !slices.Equal(f.Bytes, slices.Repeat(want, 3)) {
		t.Errorf("at size %d: %v", s.Size, f.Bytes)
	}
}

type pictures struct {
	data.Dataset
	img *data.Image
}

func (p pictures) Image(int) (*data.Image, error) { return p.img, nil }

func TestBadInputIsAnError(t *testing.T) {
	for want, s := range map[string]Settings{
		"below the least": {Size: 15, Fit: "crop", Wrap: "none"},
		"outside":         {Size: 513, Fit: "crop", Wrap: "none"},
		"unknown fit":     {Size: 32, Fit: "wrap", Wrap: "none"},
	} {
		if _, err := New("lenet", s, data.Orientations(), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", s, err, want)
		}
	}
	for _, name := range []string{"lenet", "cnn4", "efficientnet_b0"} {
		wrap := "rows"
		if name == "lenet" { // which has no padding
			wrap = "none"
		}
		m := must(New(name, Settings{Size: smallest, Fit: "pad", Wrap: wrap}, data.Orientations(), 1))
		must(graph.Predict(m, data.NewImage(1, 1, 1), data.NewImage(300, 2, 3)))
		if _, err := graph.Predict(m, &data.Image{Width: 4, Height: 4, Channels: 3}); err == nil {
			t.Errorf("%s answers for an image with no pixels", name)
		}
	}
}
