package recipes

import (
	"path/filepath"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/train"
)

// spots is the source that a cortical map draws for its own retina.
const spots = "spots"

func cortices() []Recipe {
	return []Recipe{
		cortex(lissom.Name, "RF-LISSOM: orientation and ocular dominance columns that organise themselves",
			15000, lissom.Defaults, lissom.New),
		cortex(lissom.GCALName, "its successor GCAL, whose gain control and homeostasis need no schedules",
			20000, lissom.GCALDefaults, lissom.NewGCAL),
	}
}

func cortex[S interface{ Input() lissom.Input }](
	name, summary string, steps int, defaults func() S, build func(S, uint64) (*lissom.Model, error),
) Recipe {
	r := Recipe{Name: name, Summary: summary, Data: spots, Count: steps, Config: train.LearnerDefaults()}
	r.Stimuli = func(j *Job) (data.Dataset, error) {
		input := (*j.Settings.(*S)).Input()
		if j.Data == spots {
			return input.Spots(j.Count, j.Config.Seed), nil
		}
		photos, err := j.photos()
		if err != nil {
			return nil, err
		}
		return input.Patches(photos, j.Count, j.Config.Seed)
	}
	return of(r, defaults, func(s S, _ []string, seed uint64) (*lissom.Model, error) { return build(s, seed) })
}

// photos opens the job's data without regard to labels, so that any folder of images will do.
func (j *Job) photos() (data.Dataset, error) {
	isFile := !j.Registry().Generates(j.Data) && exists(j.Data)
	isList := strings.EqualFold(filepath.Ext(j.Data), ".csv")
	if isFile && !isList && !data.IsCIFAR10(j.Data) && !data.IsMNIST(j.Data) {
		return j.Reader.Unlabelled(j.Data)
	}
	source, err := j.Registry().Sources(j.Reader, lissom.MaxPhotos, j.Config.Seed).Open(j.Data, Training)
	return source.Train, err
}
