package papers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// lrcSide is that of the images in every experiment.
const lrcSide = 32

// An lrcReadout is a reading of the poster, which does not say what the classes see of the sheet.
type lrcReadout struct {
	model, caption string // the first is for the cells, and -models
	set            []string
}

var lrcReadouts = []lrcReadout{
	{lrc.Name, "The classes see the whole sheet.", nil},
	{
		"convergent", "The classes see a central disc of radius 4, on a sheet of side 32.",
		[]string{"sheet=32", "reach=5", "links=16384", "readout=4"},
	},
}

// An lrcLab trains the long-range models on one source's images.
type lrcLab struct {
	*experiment.Lab
	name           string
	training, test data.Dataset
	set            map[string][]string // for each model, before a trial's own
	readout        lrcReadout          // of the sheets that are being tried
	tile           int                 // pixels that a shuffle keeps together
	err            error               // the first; after it nothing is measured
}

func openLRCLab(l *experiment.Lab) (*lrcLab, error) {
	w := &lrcLab{Lab: l, tile: 8, set: map[string][]string{lrc.CNNName: {fmt.Sprint("size=", lrcSide)}}}
	var err error
	if w.training, w.test, err = openData(l, lrc.Name, "layouts", 0); err != nil {
		return nil, err
	}
	w.name = l.DataName("layouts", w.training, w.test)
	if w.name == "layouts" {
		w.tile = lrcSide / 2 // each mark stays whole
	}
	if l.Quick {
		w.training, w.test = data.Sample(w.training, 10000), data.Sample(w.test, 1000)
		w.set[lrc.Name] = []string{"sheet=32", "reach=5", "links=16384", "epochs=10", "min_steps=300"}
		w.set[lrc.CNNName] = append(w.set[lrc.CNNName], "epochs=2", "min_steps=150")
	}
	return w, nil
}

// A view is what is left of image number i.
type view struct {
	name string
	of   func(img *data.Image, i int) *data.Image
}

var (
	wholeView = view{"whole", func(img *data.Image, _ int) *data.Image { return img }}
	lowView   = view{"low-pass", func(img *data.Image, _ int) *data.Image { return lowPass(img) }}
	highView  = view{"high-pass", func(img *data.Image, _ int) *data.Image {
		rest := lowPass(img)
		for j, v := range img.Pix {
			rest.Pix[j] = uint8(max(0, min(128+int(v)-int(rest.Pix[j]), 255)))
		}
		return rest
	}}
)

// lowPass keeps about four cycles across the image, by way of 8 x 8 pixels.
func lowPass(img *data.Image) *data.Image {
	small := data.Resize(img, img.Bounds(), 8, 8)
	return data.Resize(small, small.Bounds(), lrcSide, lrcSide)
}

// scattered puts at most so many of each image's tiles, chosen at random, at random
// places on a grey ground. That keeps local structure and no other.
func (w *lrcLab) scattered(name string, tiles int) view {
	across := lrcSide / w.tile
	corner := func(tile int) int { return (tile/across*lrcSide + tile%across) * w.tile }
	return view{name, func(img *data.Image, i int) *data.Image {
		out, r := *img, data.Random(0, "tiles", i)
		out.Pix = slices.Repeat([]uint8{128}, len(img.Pix))
		from, to := r.Perm(across*across), r.Perm(across*across)
		for t := range min(tiles, len(to)) {
			for line := range img.Channels * w.tile {
				offset := (line/w.tile*lrcSide + line%w.tile) * lrcSide
				copy(out.Pix[offset+corner(to[t]):][:w.tile], img.Pix[offset+corner(from[t]):])
			}
		}
		return &out
	}}
}

type viewed struct {
	data.Dataset
	view
}

func (d viewed) Image(i int) (*data.Image, error) {
	img, err := d.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	if img.Width != lrcSide || img.Height != lrcSide {
		img = data.Resize(img, img.Square(), lrcSide, lrcSide)
	}
	return d.of(img, i), nil
}

// trial trains a model for each seed as `striate train` would, given these settings, and tests it.
func (w *lrcLab) trial(model string, v view, set ...string) (sample experiment.Sample) {
	if w.err != nil {
		return nil
	}
	set = slices.Concat(w.set[model], w.readout.set, set)
	condition := fmt.Sprintf("%s on %d %s images of %s", cmp.Or(strings.Join(set, " "), "defaults"), w.training.Len(),
		v.name, w.name)
	name := cmp.Or(w.readout.model, model)
	sample, w.err = w.Repeat(name, condition, w.Seeds, func(seed int) (experiment.Values, error) {
		return w.measure(experiment.Plan{Model: model, Set: set, Seed: seed}, viewed{w.training, v}, viewed{w.test, v})
	})
	return sample
}

func (w *lrcLab) measure(plan experiment.Plan, training, test data.Dataset) (experiment.Values, error) {
	m, t, err := w.Recipes.Trainer(plan, training)
	if err != nil {
		return nil, err
	}
	values := experiment.Values{}
	score := func(name string, m graph.Model) {
		metrics, failure := train.Evaluate(m, test)
		values[name] = 100 * metrics.Accuracy
		err = cmp.Or(err, failure)
	}
	sheet, _ := m.(*lrc.Model)
	pruned := sheet != nil && sheet.Settings.Prune > 0
	record := func(when string) {
		score(when+"accuracy", m)
		if sheet != nil {
			c := sheet.Census()
			values[when+"links"] = float64(c.Links)
			values[when+"long"] = float64(c.Long)
			values[when+"length"] = c.Length / 1000
		}
	}
	if pruned {
		record(atPart(0))
	}
	if failure := t.Run(w.Context, func() error {
		if done, total := t.Progress(); pruned && done*lrcParts/total != (done-1)*lrcParts/total {
			record(atPart(done * lrcParts / total))
		}
		return err
	}); failure != nil {
		return nil, failure
	}
	record("")
	values["parameters"] = float64(graph.CountParams(m.Params()))
	if pruned {
		long, local := sheet.Matched()
		values["matched"] = float64(len(long))
		score("all long cut", sheet.Cut(sheet.Long()))
		score("long cut", sheet.Cut(long))
		score("local cut", sheet.Cut(local))
	}
	return values, err
}

// A run that is pruned is also measured as each of so many parts of it ends.
const lrcParts = 5

func atPart(part int) string { return fmt.Sprintf("%d%%: ", 100*part/lrcParts) }

// caption begins that of every table.
func (w *lrcLab) caption(rest string) string {
	return fmt.Sprintf("Trained on %d images of %s and tested on %d: mean ± standard deviation over %d seeds. %s",
		w.training.Len(), w.name, w.test.Len(), w.Seeds, strings.TrimSpace(w.readout.caption+" "+rest))
}
