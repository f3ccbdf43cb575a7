package papers

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/train/experiment"
)

func lissomExperiments() []experiment.Experiment {
	const photos = "photos, to learn from their patches as well"
	rf, gcal := []string{lissom.Name}, []string{lissom.GCALName}
	return []experiment.Experiment{
		{
			Name:    "lissom/orientation",
			Summary: "orientation columns and their lateral links (Valko, illustrations 2 to 6)",
			Seeds:   5,
			Data:    photos,
			Models:  rf,
			Run:     orientationColumns,
		},
		{
			Name:    "lissom/ocular",
			Summary: "ocular dominance columns (Valko, illustrations 7 to 11)",
			Seeds:   5,
			Models:  rf,
			Run:     ocularColumns,
		},
		{
			Name:    "gcal/pinwheels",
			Summary: "pinwheel density, against the π of mammals (Stevens et al.)",
			Seeds:   5,
			Data:    photos,
			Models:  gcal,
			Run:     pinwheels,
		},
	}
}

// A mapRun is one way of growing a map: a column of a table.
type mapRun struct {
	name     string
	model    string
	settings any    // a pointer to the model's
	data     string // empty for the spots that the model draws
	dataName string
	steps    int
	sample   experiment.Sample
	first    *lissom.Model // of seed 1, if it was grown in this sitting
}

func (r *mapRun) condition() string {
	return fmt.Sprintf("%s, %d steps of %s", r.name, r.steps, cmp.Or(r.dataName, "spots"))
}

func (r *mapRun) plan(seed int) experiment.Plan {
	return experiment.Plan{Model: r.model, Settings: r.settings, Data: r.data, Count: r.steps, Seed: seed}
}

// grow trains one seed, keeps its model, and measures it.
func (r *mapRun) grow(l *experiment.Lab, seed int) (experiment.Values, error) {
	m, t, err := l.Recipes.Trainer(r.plan(seed), nil)
	if err == nil {
		err = t.Run(l.Context, nil)
	}
	if err != nil {
		return nil, err
	}
	if seed == 1 {
		r.first = m.(*lissom.Model)
		if path := l.Path(r.model, r.condition(), seed, ".safetensors"); path != "" {
			err = graph.Save(m, path)
		}
	}
	values := experiment.Values(t.History[0].Measures)
	values["steps_a_second"] = float64(r.steps) / t.History[0].Seconds
	return values, err
}

// draw adds figures of the first seed to a report, with a prefix on their names.
func (r *mapRun) draw(l *experiment.Lab, report *experiment.Report, prefix string, names ...string) (err error) {
	if r.first == nil {
		r.first, err = lissom.Load(l.Path(r.model, r.condition(), 1, ".safetensors"))
		if errors.Is(err, fs.ErrNotExist) {
			_, err = r.grow(l, 1)
		}
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		report.Figures = append(report.Figures, experiment.Figure{Name: prefix + name, Figure: r.first.Figure(name)})
	}
	return nil
}

// A mapMeasure is a row of a table: one of [lissom.Model.Measures].
type mapMeasure struct {
	key, label string
	places     int
}

var (
	orientationMeasures = []mapMeasure{
		{"neighbours_deg", "between neighbours (°)", 1},
		{"rarest_share", "rarest 15° of preference (even: 0.083)", 3},
		{"selectivity", "mean selectivity", 3},
		{"selectivity_gain", "over the initial", 1},
		{"pinwheels", "pinwheels", 0},
		{"spacing", "column spacing (units)", 1},
		{"pinwheel_density", "pinwheel density", 2},
		{"stability", "stability from half-way", 2},
		{"links_kept", "links that survive pruning", 2},
		{"linked_deg", "between linked units (°)", 1},
		{"unlinked_deg", "between unlinked units (°)", 1},
	}
	ocularMeasures = []mapMeasure{
		{"monocular", "monocular units", 2},
		{"neighbours_other_eye", "neighbours that prefer the other eye", 2},
		{"dominance_spacing", "column spacing (units)", 1},
		{"links_kept", "links that survive pruning", 2},
		{"linked_other_eye", "linked units that prefer the other eye", 2},
		{"unlinked_other_eye", "unlinked units that do", 2},
	}
)

// compareMaps grows each map for every seed, and sets them side by side. With photos,
// it grows the first from those too.
func compareMaps(l *experiment.Lab, measures []mapMeasure, all ...*mapRun) (*experiment.Report, error) {
	if l.Data != "" {
		photos := *all[0]
		photos.name, photos.data = "photos", l.Data
		patches, _, err := l.Recipes.Datasets(photos.plan(1))
		if err != nil {
			return nil, err
		}
		photos.dataName = l.DataName("", patches)
		all = append(all, &photos)
	}
	report, header := new(experiment.Report), []string{"measure"}
	for _, r := range all {
		var err error
		grow := func(seed int) (experiment.Values, error) { return r.grow(l, seed) }
		if r.sample, err = l.Repeat(r.model, r.condition(), l.Seeds, grow); err != nil {
			return nil, err
		}
		header = append(header, r.name)
	}
	caption := fmt.Sprintf(
		"After %d steps: mean ± standard deviation of %d seeds. Pairs of units are matched for distance. The figures "+
			"are of seed 1.",
		all[0].steps, l.Seeds)
	t := report.Add(caption, header...)
	for _, g := range append(slices.Clone(measures), mapMeasure{"steps_a_second", "steps a second", 0}) {
		row, measured := []string{g.label}, false
		for _, r := range all {
			cell := "-"
			if len(r.sample.Of(g.key)) == len(r.sample) {
				cell, measured = r.sample.Spread(g.key, g.places), true
			}
			row = append(row, cell)
		}
		if measured {
			t.Add(row...)
		}
	}
	if l.Data != "" {
		return report, all[len(all)-1].draw(l, report, "photos-", "orientation", "fields")
	}
	return report, nil
}

// runLength is the full number of steps, or a tenth of it in a quick one.
func runLength(l *experiment.Lab, full int) int {
	if l.Quick {
		return full / 10
	}
	return full
}

func orientationColumns(l *experiment.Lab) (*experiment.Report, error) {
	ours := &mapRun{name: "our settings", model: lissom.Name, settings: new(lissom.Defaults()),
		steps: runLength(l, 15000)}
	source := &mapRun{
		name: "the source's settings", model: lissom.Name, settings: new(lissom.SourceDefaults()), steps: ours.steps,
	}
	report, err := compareMaps(l, orientationMeasures, ours, source)
	if err != nil {
		return nil, err
	}
	claim := report.Claims()
	for _, r := range []*mapRun{ours, source} {
		mean, with := r.sample.Mean, "With "+r.name+", "
		claim(with+"preference varies smoothly", mean("neighbours_deg") < 15, "neighbours are %.1f° apart, against 15",
			mean("neighbours_deg"))
		claim(with+"units become selective", mean("selectivity_gain") >= 3, "%.1f times the initial, against 3",
			mean("selectivity_gain"))
		claim(with+"surviving links join closer preferences", mean("linked_deg") < mean("unlinked_deg"),
			"%.1f° against %.1f°", mean("linked_deg"), mean("unlinked_deg"))
		claim(with+"they join only similar preferences", mean("linked_deg") < 22.5,
			"%.1f° apart, against 22.5; chance is 45", mean("linked_deg"))
	}
	return report, errors.Join(
		ours.draw(l, report, "", "orientation", "columns", "fields", "links", "spectrum", "development"),
		source.draw(l, report, "source-", "orientation", "columns", "fields", "links"))
}

func ocularColumns(l *experiment.Lab) (*experiment.Report, error) {
	with := func(name string, width, correlation float64) *mapRun {
		s := lissom.OcularDefaults()
		s.Length, s.Width, s.Correlation = width, width, correlation
		return &mapRun{name: name, model: lissom.Name, settings: &s, steps: runLength(l, 5000)}
	}
	ours := with("spots 5 across", 2.5, 0)
	report, err := compareMaps(l, ocularMeasures, ours, with("spots 10 across", 5, 0),
		with("correlation 0.1", 2.5, 0.1), with("correlation 0.4", 2.5, 0.4))
	if err != nil {
		return nil, err
	}
	claim, mean := report.Claims(), ours.sample.Mean
	claim("Most units become monocular", mean("monocular") > 0.5, "%.0f%% are", 100*mean("monocular"))
	claim("They lie in large patches", mean("neighbours_other_eye") < 0.25,
		"%.0f%% of neighbours prefer the other eye; chance is 50", 100*mean("neighbours_other_eye"))
	claim("Lateral links prefer the same eye", mean("linked_other_eye") < mean("unlinked_other_eye"),
		"%.0f%% of linked pairs prefer different eyes, and %.0f%% of unlinked", 100*mean("linked_other_eye"),
		100*mean("unlinked_other_eye"))
	return report, ours.draw(l, report, "", "dominance", "fields", "links", "development")
}

func pinwheels(l *experiment.Lab) (*experiment.Report, error) {
	r := &mapRun{name: "spots", model: lissom.GCALName, settings: new(lissom.GCALDefaults()),
		steps: runLength(l, 20000)}
	runs := []*mapRun{r}
	if l.Data != "" { // the control for photos, which have dark lines as well as bright ones
		s := lissom.GCALDefaults()
		s.Dark = 0.5
		runs = append(runs, &mapRun{name: "bright and dark spots", model: r.model, settings: &s, steps: r.steps})
	}
	report, err := compareMaps(l, orientationMeasures, runs...)
	if err != nil {
		return nil, err
	}
	density := r.sample.Mean("pinwheel_density")
	report.Claims()("Pinwheel density is close to π", math.Abs(density/math.Pi-1) <= 0.1,
		"%.2f is %+.1f%% from π, against 10", density, 100*(density/math.Pi-1))
	return report, r.draw(l, report, "", "orientation", "fields", "links", "spectrum", "development")
}
