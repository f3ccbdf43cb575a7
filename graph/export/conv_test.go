package export

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/layers/op/onnx"
	"github.com/striate/striate/train"
)

// shown is some images under another dataset's labels.
type shown struct {
	data.Dataset
	images []*data.Image
}

func (s shown) Image(i int) (*data.Image, error) { return s.images[i%len(s.images)], nil }

func TestCNNsAgreeWithONNXRuntimeAndOpenCV(t *testing.T) {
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
			t.Run("OpenCV", func(t *testing.T) { agreeInOpenCV(t, m, samples) })
		})
	}
}

func TestATieIsNoAnswerInONNXToo(t *testing.T) {
	interpreter(t)
	m := must(cnn.New("lenet", cnn.Settings{Size: 16, Fit: "crop", Wrap: "none"}, data.Orientations(), 1))
	clear(m.Classifier.W[0].Data())
	samples := []sample{{"bar", []*data.Image{must(data.Bars(1, 1).Image(0))}}}
	agree(t, m, samples)
	t.Run("OpenCV", func(t *testing.T) { agreeInOpenCV(t, m, samples) })
}

func agreeInOpenCV(t *testing.T, m graph.Model, samples []sample) {
	needModule(t, "cv2")
	runScript(t, "run_opencv.py", encoded(t, m), samples).agrees(t, m, samples)
}

func TestOpenCVPicksTheChannel(t *testing.T) {
	m := shaken(must(cnn.New("cnn6", cnn.Settings{Size: 32, Fit: "pad", Wrap: "none"}, []string{"a", "b", "c"}, 1)))
	m.Spec().Input.Channel = 2
	agreeInOpenCV(t, m, []sample{awkward(rand.New(rand.NewPCG(1, 2)), 40, 25)})
}

// A network may shrug off a wrong pixel, so compare the squares themselves. A few ties are rounded the other way.
func TestFittedSquaresAreEncodes(t *testing.T) {
	interpreter(t)
	r := rand.New(rand.NewPCG(7, 8))
	var samples []sample
	for _, size := range [][2]int{{48, 48}, {96, 96}, {1, 1}, {5, 3}, {301, 2}, {47, 130}, {700, 333}} {
		samples = append(samples, awkward(r, size[0], size[1]))
	}
	for _, fit := range []string{"pad", "crop", "stretch"} {
		settings, g := cnn.Settings{Size: 48, Fit: fit}, new(onnx.Graph)
		g.Output("square", settings.EncodeONNX(g).Bytes, "N", 3, 48, 48)
		s := runONNX(t, g.Encode("square", nil), samples)
		for i, sample := range samples {
			var want graph.Features
			for _, img := range sample.images {
				if err := settings.Encode(img, &want); err != nil {
					t.Fatal(err)
				}
			}
			got, total, worst := s.output(t, i, "square"), 0.0, 0.0
			for j, v := range want.Bytes {
				gap := math.Abs(float64(got[j]) - float64(v))
				total, worst = total+gap, max(worst, gap)
			}
			if !(worst <= 1 && total <= float64(len(got))/5000) {
				t.Errorf("%s, %s: %v levels differ, by up to %v", fit, sample.name, total, worst)
			}
		}
	}
}
