package papers_test

import (
	"regexp"
	"testing"

	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/papers"
	"github.com/striate/striate/train/recipes"
)

func init() { papers.Recipes = recipes.Experiments()[0].Recipes }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestPaperTablesShareTheirModels(t *testing.T) {
	trained := 0
	options := experiment.Options{Dir: t.TempDir(), Quick: true, Seeds: 1, Models: []string{"avs144"},
		Progress: func(c experiment.Cell) {
			if regexp.MustCompile(`: training$`).MatchString(c.Condition) {
				trained++
			}
		}}
	for _, c := range []struct{ name, data, row string }{
		{"avs/ratios", "", `\| avs144 \| (99\.\d+|100\.00) \(99\.46\) \|(?s:.*)\| lenet \| not run \(95\.16\) \|`},
		{"avs/noise", "objects",
			`\| 5:95 \| avs144 \| [\d.]+ \(95\.04\) \| [\d.]+ \(97\.46\) \| [\d.]+ \(61\.44\) \| [\d.]+ \(90\.92\) \|`},
	} {
		options.Data = c.data
		report := must(must(recipes.FindExperiment(c.name)).Reproduce(t.Context(), options))
		if !regexp.MustCompile(c.row).MatchString(report.Markdown()) || len(report.Files) != 4 {
			t.Errorf("%s, in %v", report.Markdown(), report.Files)
		}
	}
	if trained != 5 { // four ratios, and the large bars
		t.Errorf("%d models were trained", trained)
	}
}
