package export

import (
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/train"
)

// shown is some images under another dataset's labels.
type shown struct {
	data.Dataset
	images []*data.Image
}

func (s shown) Image(i int) (*data.Image, error) { return s.images[i%len(s.images)], nil }

func TestCNNsAgreeWithONNXRuntime(t *testing.T) {
	interpreter(t)
	r := rand.New(rand.NewPCG(5, 6))
	var samples []sample
	seen := shown{Dataset: data.Bars(45, 1)}
	for _, size := range [][2]int{{32, 32}, {64, 64}, {45, 71}, {90, 20}, {1, 1}} {
		samples = append(samples, awkward(r, size[0], size[1]))
		seen.images = append(seen.images, samples[len(samples)-1].images...)
	}
	for name, s := range map[string]cnn.Settings{
		"lenet": {Size: 32, Fit: "stretch", Wrap: "none"}, "cnn4": {Size: 32, Fit: "crop", Wrap: "columns"},
		"resnet18": {Size: 32, Fit: "pad", Wrap: "rows"}, "efficientnet_b0": {Size: 32, Fit: "crop", Wrap: "none"},
	} {
		t.Run(name, func(t *testing.T) {
			// A little training moves the biases, and fits the norms' statistics to these images.
			m, c := must(cnn.New(name, s, data.Orientations(), 1)), train.Defaults()
			c.Rate, c.Epochs, c.MinSteps, c.Batch = 1e-4, 20, 0, 15
			must(train.Fit(m, seen, c))
			agree(t, m, samples)
		})
	}
}

func TestATieIsNoAnswerInONNXToo(t *testing.T) {
	interpreter(t)
	m := must(cnn.New("lenet", cnn.Settings{Size: 16, Fit: "crop", Wrap: "none"}, data.Orientations(), 1))
	clear(m.Classifier.W[0].Data())
	agree(t, m, []sample{{"bar", []*data.Image{must(data.Bars(1, 1).Image(0))}}})
}
