package lissom

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
)

// small is a corner of the default sheet.
const small = "sheet=30 retina=22 spots=1 frames=4 "

func changed[S any](t testing.TB, s S, assignments string) S {
	for _, a := range strings.Fields(assignments) {
		if err := settings.Set(a, &s); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func must(m *Model, err error) *Model {
	if err != nil {
		panic(err)
	}
	return m
}

func grow(t testing.TB, m *Model, steps int) train.Epoch {
	history, err := train.Fit(m, m.Input.Spots(steps, 7), train.LearnerDefaults())
	if err != nil {
		t.Fatal(err)
	}
	return history[0]
}

func TestGratingsFindPlantedFields(t *testing.T) {
	for _, m := range []*Model{
		must(New(changed(t, Defaults(), small+"sheet=6 eyes=2"), 1)),
		must(NewGCAL(changed(t, GCALDefaults(), "density=12 area=0.5 eyes=2"), 1)),
	} {
		a := m.Sheet.Afferent
		clear(a.W.Data())
		for unit := range 36 {
			sin, cos := math.Sincos(5 * float64(unit) * math.Pi / 180)
			a.Visit(unit, func(i, dx, dy int) {
				along, across := float64(dx)*cos-float64(dy)*sin, float64(dx)*sin+float64(dy)*cos
				// a bar, four times as strong in the right eye
				if plane := i / (a.Width() * a.Width()); plane%(a.Planes/2) == 0 && unit > 0 {
					a.Field(unit)[i] = float32(1+3*min(plane, 1)) * float32(math.Exp(-along*along/30-across*across/2))
				} else if unit == 0 {
					a.Field(unit)[i] = float32(math.Exp(-float64(dx*dx+dy*dy) / 4))
				}
			})
		}
		got := m.Measure()
		for unit := 1; unit < 36; unit++ {
			within(t, "the error in preference", data.AngleError(float64(got.Preference[unit]), 5*float64(unit)), 0, 2)
			within(t, "dominance", float64(got.Dominance[unit]), 0.6, 1e-3)
			within(t, "a round field's selectivity over a bar's", float64(got.Selectivity[0]/got.Selectivity[unit]), 0,
				0.1)
		}
	}
}

func TestLinksAreMatchedForDistance(t *testing.T) {
	m := must(New(changed(t, SourceDefaults(), "sheet=20 inhibit_sigma=3"), 1))
	if _, ok := m.compareLinks(NewMap(20).Apart); ok {
		t.Error("there are unlinked pairs before pruning")
	}
	m.Sheet.Inhibitory.Prune(0.004) // keeps the near links, and more of them at the edges
	links, _ := m.compareLinks(func(a, b int) float64 { return math.Hypot(float64(a%20-b%20), float64(a/20-b/20)) })
	within(t, "the distance between linked units", links.Linked, links.Unlinked, 1e-9)
	if links.Linked < 3 || links.Kept > 0.6 {
		t.Errorf("%+v", links)
	}
}

func TestEyesHaveTheSetCorrelation(t *testing.T) {
	for _, want := range []float64{0, 0.5, 1} {
		s := changed(t, OcularDefaults(), "retina=40")
		s.Correlation = want
		var eyes [2][]float64
		for d, i := s.Input().Spots(600, 1), 0; i < d.Len(); i++ {
			img, _ := d.Image(i)
			for j, v := range img.Pix {
				eyes[j/40%2] = append(eyes[j/40%2], float64(v))
			}
		}
		within(t, "correlation", stat.Correlation(eyes[0], eyes[1], nil), want, 0.05)
	}
}

func TestOrientationColumnsGrow(t *testing.T) {
	for _, m := range []*Model{
		must(New(changed(t, Defaults(), small+"low=0.1,0.24,0.27 high=0.65,0.88"), 1)),
		must(NewGCAL(changed(t, GCALDefaults(), "area=0.75 density=40 settle=8 afferent_rate=0.4 prune=1 frames=2"),
			1)),
	} {
		e := grow(t, m, 3000)
		if v := e.Measures; e.Warning != "" || v["neighbours_deg"] > 15 || v["selectivity_gain"] < 3 ||
			v["rarest_share"] < 0.02 || v["linked_deg"] >= v["unlinked_deg"] {
			t.Errorf("%s: %+v", m.Spec().Name, e)
		}
		for unit := range m.Side() * m.Side() {
			within(t, "a field's sum", float64(vek32.Sum(m.Sheet.Afferent.Field(unit))), 1, 1e-5)
		}
		path := filepath.Join(t.TempDir(), "model.safetensors")
		if err := graph.Save(m, path); err != nil {
			t.Fatal(err)
		}
		frames := must(Load(path)).development()
		last := frames[len(frames)-1]
		if frames[0].Step != 0 || last.Step != 3000 || !slices.Equal(last.Preference, m.Measure().Preference) {
			t.Errorf("%s: the saved record is not the model's", m.Spec().Name)
		}
	}
}

func TestOcularColumnsNeedTheEyesToDiffer(t *testing.T) {
	const sheet = "sheet=32 frames=1 "
	v := grow(t, must(New(changed(t, OcularDefaults(), sheet), 1)), 2000).Measures
	if v["monocular"] < 0.5 || v["neighbours_other_eye"] > 0.2 || v["linked_other_eye"] > v["unlinked_other_eye"]-0.1 {
		t.Error(v)
	}
	if v := grow(t, must(New(changed(t, OcularDefaults(), sheet+"correlation=1"), 1)),
		300).Measures; v["monocular"] > 0 {
		t.Error(v)
	}
}

func TestWarnings(t *testing.T) {
	const tiny = "area=0.5 density=16 frames=1 "
	for _, c := range []struct {
		m     *Model
		want  string
		steps int
	}{
		{must(New(changed(t, Defaults(), small+"sheet=8 low=0.6"), 1)), "silent, so it learns nothing: lower low", 40},
		{must(New(changed(t, Defaults(), small+"sheet=8 spots=3 excite=5 prune=1000"), 1)), "saturated", 500},
		{must(NewGCAL(changed(t, GCALDefaults(), tiny+"threshold=50"), 1)), "lower threshold", 40},
		{must(NewGCAL(changed(t, GCALDefaults(), tiny+"excite=100 homeostasis=0"), 1)), "lower excite", 500},
	} {
		e := grow(t, c.m, c.steps)
		if !strings.Contains(e.Warning, c.want) {
			t.Errorf("the warning is %q, want %q", e.Warning, c.want)
		}
		for name, v := range e.Measures {
			within(t, name, v, 0, 1e3)
		}
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	for assignments, want := range map[string]string{
		"low=": "one value or more", "low=0.1,0.9,0.1 high=0.8": "not above low", "excite_radius=2,3": "not grow",
		"border=18": "leaves nothing", "correlation=0.5": "eyes=2", "sheet=2048": "past the limit",
	} {
		if _, err := New(changed(t, Defaults(), assignments), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", assignments, err, want)
		}
	}
}

func TestSchedule(t *testing.T) {
	for progress, want := range map[float64]float64{0: 1, 0.25: 2, 0.5: 3, 0.75: 2.5, 1: 2} {
		within(t, "the value", Schedule{1, 3, 2}.At(progress), want, 1e-12)
		within(t, "a constant", Schedule{4}.At(progress), 4, 0)
	}
}
