package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
)

// hmaxFlag declares -weights for a verb that only that model has, and returns what loads them.
func (c *command) hmaxFlag() func() (*hmax.Model, error) {
	path := c.flags.String("weights", "", "run folder or model `file` of "+hmax.Name)
	return func() (*hmax.Model, error) {
		if *path == "" {
			return nil, misusef("%s needs -weights, from striate train -model %s", c.flags.Name(), hmax.Name)
		}
		loaded, err := c.load(*path)
		m, ok := loaded.(*hmax.Model)
		if err == nil && !ok {
			err = misusef("%s applies only to %s, but %s holds %s",
				c.flags.Name(), hmax.Name, *path, loaded.Spec().Name)
		}
		return m, err
	}
}

func learnVerb(c *command) func([]string) error {
	load, reader, l := c.hmaxFlag(), c.readerFlags(), hmax.NewLesson("")
	c.flags.StringVar(&l.Label, "label", "", "the new class's `NAME`")
	c.flags.Uint64Var(&l.Seed, "seed", l.Seed, "for the patches that are imprinted")
	prototypes := c.countFlag("prototypes", l.Prototypes, 0, 4096, "`number` of each size to imprint")
	out := c.flags.String("o", "", "new model `file` to write, ending in .safetensors")

	return func(operands []string) error {
		if l.Label == "" || filepath.Ext(*out) != ".safetensors" {
			return misusef("learn needs -label, the new class's name, and -o, a file that ends in .safetensors")
		} else if _, err := os.Lstat(*out); err == nil || ofRun(*out) {
			return fmt.Errorf("%s: it exists or belongs to a run, and is not overwritten: choose another -o", *out)
		}
		m, err := load()
		if err != nil {
			return err
		} else if slices.Contains(m.Classes, l.Label) {
			return misusef("the model already has the class %q: choose another -label", l.Label)
		}
		files, err := c.allPictures(operands)
		switch {
		case err != nil:
			return err
		case len(files) > m.Settings.Views:
			return fmt.Errorf("%d pictures are more than the %d that the model stores of a class: name fewer",
				len(files), m.Settings.Views)
		case len(files) < hmax.FewestToImprint && c.given("prototypes") && *prototypes > 0:
			return misusef("-prototypes cannot apply: it takes %d pictures to put new prototypes to use",
				hmax.FewestToImprint)
		}
		l.Pictures = make([]*data.Image, len(files))
		c.readEach(files, func(i int, img *data.Image) error {
			l.Pictures[i] = img
			return m.CheckPicture(img)
		})
		for _, f := range files {
			if f.err != nil {
				return data.Blame(f.File, f.err)
			}
		}
		l.Prototypes = *prototypes
		next, err := m.Learn(l)
		if err == nil {
			err = graph.SetChannel(next, *reader)
		}
		if err == nil {
			err = graph.Save(next, *out)
		}
		if err != nil {
			return err
		}
		added := len(m.S2) * (next.Settings.Prototypes - m.Settings.Prototypes)
		record := map[string]any{
			"file": *out, "label": l.Label, "pictures": len(files), "prototypes": added, "classes": next.Classes,
		}
		return c.print(record, fmt.Sprintf("learned %s (pictures: %d, new prototypes: %d), and saved %d classes in %s",
			printable(l.Label), len(files), added, len(next.Classes), printable(*out)))
	}
}
