package recipes

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/train"
)

func TestCortexResumesExactly(t *testing.T) {
	for model, assignments := range map[string][]string{
		"lissom": {"sheet=18", "retina=18", "eyes=2", "frames=5"},
		"gcal":   {"area=0.5", "density=24", "frames=2", "freeze=v1/inhibitory"},
	} {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(model, err)
			}
		}
		job, err := NewJob(model)
		check(err)
		for _, a := range append(assignments, "epochs=2") {
			check(job.Set(a))
		}
		job.Count = 60
		want, err := job.Train()
		check(err)

		dir, run := t.TempDir(), job.Run
		for _, stop := range []int{0, 17, 60, 101} {
			ctx, cancel := context.WithCancel(t.Context())
			_, err := run(ctx, dir, func(trainer *train.Trainer) {
				if done, _ := trainer.Progress(); done == stop {
					cancel()
				}
			})
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Fatal(model, err)
			}
			run = Default().Resume
		}
		got, err := Default().Resume(t.Context(), dir, nil)
		check(err)
		fresh, err := job.Build(nil)
		check(err)
		for i, p := range got.Model.Params() {
			if !slices.Equal(p.Data(), want.Model.Params()[i].Data()) {
				t.Errorf("%s: %s differs from the unbroken run's", model, p.Path)
			}
			if same := slices.Equal(p.Data(), fresh.Params()[i].Data()); p.Path == "v1/inhibitory" &&
				same != (model == "gcal") {
				t.Errorf("%s: %s is unchanged: %v", model, p.Path, same)
			}
		}
	}
}

func TestTheManualsCortexConfigs(t *testing.T) {
	for name, want := range map[string]lissom.Settings{
		"source": lissom.SourceDefaults(),
		"ocular": lissom.OcularDefaults(),
	} {
		job, err := Default().ReadJob("../../docs/lissom/" + name + ".json")
		if err != nil || !reflect.DeepEqual(job.Settings, &want) {
			t.Errorf("%s: %+v, %v", name, job, err)
		}
	}
}
