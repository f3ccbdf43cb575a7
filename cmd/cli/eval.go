package cli

import (
	"cmp"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func evalVerb(c *command) func([]string) error {
	load, reader := c.weightsFlag(), c.readerFlags()
	name := c.flags.String("data", "", sourceHelp)
	split := c.flags.String("split", "all", "`part` of a source that has its own split: all, train or test")
	count := c.countFlag("n", 5000, 1, 1e8, "`number` of images to generate; they are not the ones that train uses")
	seed := c.flags.Uint64("seed", 1, "for generated images and noise")
	noise := c.rangeFlag("noise", 0, 0, 1, "`share` of the pixels to turn into salt and pepper")
	rotate := c.rangeFlag("rotate", 0, -360, 360, "turn the images, and their angles, counter-clockwise by `degrees`")

	return func([]string) error {
		if *name == "" {
			return misusef("eval needs -data")
		}
		if err := cmp.Or(checkCount(c, *name), checkReader(c, *name)); err != nil {
			return err
		}
		m, err := load()
		if err != nil {
			return err
		}
		if _, scores := m.(train.Scorer); !scores && m.Spec().Answers() != nil {
			return misuse{m.Spec().Answers()}
		}
		if err := c.refuseImageFlags(m.Spec().Settings); err != nil {
			return err
		}
		source, err := c.registry.Sources(*reader, *count, *seed).For(m.Spec().Settings).Open(*name, recipes.Testing)
		if err != nil {
			return err
		}
		d, ok := map[string]data.Dataset{"all": source.All(), "train": source.Train, "test": source.Test}[*split]
		if !ok {
			return misuse{settings.Unknown("split", *split, []string{"all", "train", "test"})}
		} else if source.Test == nil && *split != "all" {
			return misusef("-split cannot apply: %s has no split of its own", *name)
		}
		if *rotate != 0 && m.Spec().Readout == graph.Axis {
			d = data.RotatedAndCropped(d, *rotate)
		} else if *rotate != 0 {
			d = data.Rotated(d, *rotate)
		}
		if *noise > 0 {
			d = data.SaltAndPepper(d, *noise, *seed)
		}
		metrics, err := train.Evaluate(m, d)
		if err != nil {
			return err
		}
		return c.print(metrics.Record(), metrics.String())
	}
}
