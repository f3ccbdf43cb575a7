package cnn

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
)

func someBars(n int) (images []*data.Image) {
	bars := data.Bars(n, 1)
	for i := range n {
		images = append(images, must(bars.Image(i)))
	}
	return images
}

func TestBFloat16IsNearFloat32AndTheSameInAnyBatch(t *testing.T) {
	if !kernel.HasBFloat16() {
		t.Skip("the processor has no quick bfloat16")
	}
	images := someBars(21)
	for _, name := range []string{"cnn4", "resnet18", "efficientnet_b0"} {
		s := Defaults()
		s.Size = 48
		m := must(New(name, s, data.Orientations(), 1))
		together, alone := must(graph.Predict(m, images...))[0], must(graph.Predict(m, images[0]))[0]
		if !slices.Equal(together.Probabilities, alone.Probabilities) {
			t.Errorf("%s gives %v in a batch, and %v alone", name, together.Probabilities, alone.Probabilities)
		}
		s.BFloat16 = false
		exact := must(graph.Predict(must(New(name, s, data.Orientations(), 1)), images[0]))[0]
		for i, p := range exact.Probabilities {
			if !(math.Abs(float64(p-alone.Probabilities[i])) < 0.05) {
				t.Errorf("%s gives %v, and in float32 %v", name, alone.Probabilities, exact.Probabilities)
			}
		}
	}
}

func TestFilesFromBeforeBFloat16StayFloat32(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	must(0, graph.Save(must(New("cnn4", Defaults(), data.Orientations(), 1)), path))
	f := must(graph.ReadFile(path))
	if !must(Restore(f)).Settings.BFloat16 {
		t.Error("a new file loses its setting")
	}
	f.Metadata["settings"] = strings.Replace(f.Metadata["settings"], `,"bfloat16":true`, "", 1)
	if must(Restore(f)).Settings.BFloat16 {
		t.Error("an old file is taken to be in bfloat16")
	}
}
