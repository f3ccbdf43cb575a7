package papers

import (
	"math"
	"slices"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train/experiment"
)

func tinyLRCLab(t *testing.T, images int, set ...string) *lrcLab {
	return &lrcLab{
		Lab:      &experiment.Lab{Options: experiment.Options{Seeds: 1}, Context: t.Context(), Recipes: Recipes},
		training: data.Layouts(images, 1), test: data.Layouts(450, 2), tile: 8,
		set: map[string][]string{lrc.Name: set, lrc.CNNName: {"size=32", "epochs=1"}},
	}
}

func TestOnlyLongLinksSeeTheLayout(t *testing.T) {
	w := tinyLRCLab(t, 8000, "sheet=24", "reach=3.5", "links=6912", "epochs=10")
	local, long := w.fixed(wholeView, 0), w.fixed(wholeView, 0.5)
	if w.err != nil || local.Mean("links") != long.Mean("links") || !(gain(long, local).mean() > 10) {
		t.Errorf("local links gave %v, and long ones %v (%v)", local, long, w.err)
	}
}

func TestEveryLongRangeClaimGetsAVerdict(t *testing.T) {
	w := tinyLRCLab(t, 18, "sheet=8", "reach=3", "links=256", "epochs=5")
	w.test = w.training
	for i, run := range []func(*lrcLab, *experiment.Report){lrcLinks, lrcFrequency, lrcPenalty, lrcLesion, lrcShuffled,
		lrcCNN} {
		r := new(experiment.Report)
		if run(w, r); w.err != nil {
			t.Fatal(w.err)
		}
		for _, s := range r.Sections {
			if len(s.Table.Rows) == 0 || slices.Contains(slices.Concat(s.Table.Rows...), experiment.NotRun) {
				t.Errorf("experiment %d has gaps:\n%s", i+1, r)
			}
		}
	}
}

func TestViewsKeepWhatTheySay(t *testing.T) {
	w, img := tinyLRCLab(t, 1), data.NewImage(32, 32, 3)
	for i := range img.Pix {
		img.Pix[i] = uint8(60 + 2*(i%32) + i/1024 + (i+i/32)%2*40) // a ramp under a chequer
	}
	low, high := lowView.of(img, 0), highView.of(img, 0)
	for i := 16*32 + 8; i < 16*32+24; i++ {
		if ramp := 80 + 2*float64(i%32); math.Abs(float64(low.Pix[i])-ramp) > 1 ||
			math.Abs(float64(high.Pix[i])-float64(108+i%2*40)) > 1 {
			t.Fatalf("pixel %d is %d in the low band and %d in the high", i, low.Pix[i], high.Pix[i])
		}
	}
	shuffle := w.scattered("", math.MaxInt).of
	sorted := func(img *data.Image) []uint8 { return slices.Sorted(slices.Values(img.Plane(2))) }
	if a, b := shuffle(img, 0), shuffle(img, 1); slices.Equal(a.Pix, b.Pix) || !slices.Equal(sorted(a), sorted(img)) {
		t.Error("two images are shuffled alike, or pixels are lost")
	}
	if left := slices.DeleteFunc(w.scattered("", 1).of(img, 0).Plane(1),
		func(v uint8) bool { return v == 128 }); len(left) != 64 {
		t.Errorf("one tile has %d pixels", len(left))
	}
}
