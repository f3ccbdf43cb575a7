package graph_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/graph/retinotopy"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func TestSaveRefusesWhatWouldBeLost(t *testing.T) {
	classes, small := []string{"a", "b"}, lissom.Defaults()
	small.Sheet = 12
	bank, resized, top := avs.Default(), avs.Default(), must(hmax.New(hmax.Defaults(), classes, 1))
	sheet, skips := must(lissom.New(small, 1)), must(lrc.NewCNN(lrc.CNNDefaults(), classes, 1))
	eye := must(retinotopy.New(retinotopy.Defaults(), classes, 1))
	for _, c := range []struct {
		model  graph.Model
		change func()
		want   string
	}{
		{bank, func() { bank.Dendrite.Synapse.K = 9 }, "Dendrite.Synapse.K is 9, but its settings give 5"},
		{resized, func() { resized.Settings.Somas++ }, "shapes"},
		{top, func() { top.Settings.Width++ }, "Width"},
		{sheet, func() { sheet.Sheet.Inhibitory.Strength = 0 }, "Sheet.Inhibitory.Strength"},
		{skips, func() { skips.Classifier.W[0].Path = "other" }, "paths"},
		{eye, func() { eye.Retina.Points[7] = 0.5 }, "Retina.Points[7]"},
	} {
		path := filepath.Join(t.TempDir(), "model")
		if err := graph.Save(c.model, path); err != nil {
			t.Fatal(err)
		}
		before := must(os.ReadFile(path))
		c.change()
		if err := graph.Save(c.model, path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.model.Spec().Name, err, c.want)
		}
		if string(must(os.ReadFile(path))) != string(before) {
			t.Errorf("%s: the earlier file was replaced", c.model.Spec().Name)
		}
	}
}

func TestInputIsSaved(t *testing.T) {
	for _, input := range []graph.Input{{}, {Channel: 2}, {ChannelName: "DAPI"}, {Scale: data.Scale{White: 4095.125}}} {
		m, path := must(lrc.NewCNN(lrc.CNNDefaults(), []string{"a", "b"}, 1)), filepath.Join(t.TempDir(), "model")
		*m.Spec().Input = input
		if err := graph.Save(m, path); err != nil {
			t.Fatal(err)
		}
		if got := *must(lrc.LoadCNN(path)).Spec().Input; got != input {
			t.Errorf("%+v came back as %+v", input, got)
		}
	}
}

func TestAPageOfAnotherChannelIsAnError(t *testing.T) {
	page := data.NewImage(8, 8, 1)
	page.Position = data.Position{Channel: 1, ChannelName: "DAPI"}
	for input, ok := range map[graph.Input]bool{
		{}: true, {Channel: 1}: true, {ChannelName: "dapi"}: true, {Channel: 2}: false, {ChannelName: "GFP"}: false,
	} {
		if _, err := input.Apply(page); (err == nil) != ok {
			t.Errorf("%+v: %v", input, err)
		}
	}
}
