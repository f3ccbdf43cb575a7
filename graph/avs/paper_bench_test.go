package avs_test

import (
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
)

func BenchmarkPaperPredict(b *testing.B) {
	bars, d := make([]*data.Image, 512), data.Bars(512, 1)
	for i := range bars {
		bars[i] = must(d.Image(i))
	}
	b.Run("bars", predicting(newPaper(nil, 1), bars))
	b.Run("photos", predicting(newPaper(func(s *avs.PaperSettings) { s.Threshold = 16 }, 1), sized(b, 128, 256)))
}

// Generating the bars, choosing the threshold and counting are all timed.
func BenchmarkPaperTrain(b *testing.B) {
	const n, epochs = 15000, 10
	config := train.Defaults()
	config.Epochs, config.MinSteps = epochs, 0
	for b.Loop() {
		must(train.Fit(newPaper(nil, 1), data.Bars(n, 1), config))
	}
	rate(b, n*epochs)
}
