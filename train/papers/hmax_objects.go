package papers

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train/experiment"
)

// An objectLab is labelled pictures. Each seed keeps another two fifths of them for testing, and draws
// its training pictures from the rest. Settings were chosen without the test pictures of seed 1.
type objectLab struct {
	*experiment.Lab
	name  string
	all   data.Dataset
	sizes []int // pictures a class to train on

	seed       int // of the latest draw, whose split this is
	pool, test data.Dataset
	seen       sync.Map // test pictures' C1, by the settings that shape it, the seed and the index
}

func openObjectLab(l *experiment.Lab) (_ *objectLab, err error) {
	g := &objectLab{Lab: l, sizes: []int{1, 5, 15, 30}}
	count := 640
	if l.Quick {
		g.sizes, count = []int{1, 5}, 120
	}
	if g.all, err = l.Recipes.Open(cmp.Or(l.Data, "shapes"), count); err != nil {
		return nil, err
	}
	g.name = l.DataName("shapes", g.all)
	if g.split(1); g.test.Len() == 0 || len(g.test.Classes()) < 2 {
		return nil, fmt.Errorf("%s: the experiment needs two classes or more, with pictures to spare for testing",
			l.Data)
	}
	return g, nil
}

func (g *objectLab) split(seed int) {
	g.seed = seed
	g.pool, g.test = data.Split(g.all, 0.4, uint64(seed-1))
	if g.Quick {
		g.test = data.Sample(g.test, 100)
	}
}

func (g *objectLab) most() int { return slices.Max(g.sizes) }

func (g *objectLab) condition(n int) string {
	return fmt.Sprintf("%d a class, in the seed's own split of %s", n, g.name)
}

// draw makes a seed's split, and returns up to n pictures of each class.
// With one seed, a larger draw holds a smaller.
func (g *objectLab) draw(n, seed int) data.Dataset {
	g.split(seed)
	var chosen []int
	counts := map[int]int{-1: n}
	for _, i := range rand.New(rand.NewPCG(uint64(seed), 0)).Perm(g.pool.Len()) {
		if c := g.pool.Label(i).Class; counts[c] < n {
			chosen = append(chosen, i)
			counts[c]++
		}
	}
	return data.Subset(g.pool, chosen)
}

// fit trains a model as `striate train` would, given these settings.
func (g *objectLab) fit(model string, training data.Dataset, seed int, set ...string) (graph.Model, error) {
	if g.Quick {
		set = append(slices.Clone(set), map[string]string{hmax.Name: "prototypes=32", "lenet": "size=32"}[model])
	}
	return g.Fit(model, set, seed, training)
}

// eachImage returns what use makes of each image.
func eachImage[T any](d data.Dataset, use func(*data.Image) (T, error)) ([]T, error) {
	results := make([]T, d.Len())
	return results, parallel.Try(d.Len(), func(i int) error {
		img, err := d.Image(i)
		if err == nil {
			results[i], err = use(img)
		}
		return data.Blame(d.Label(i).Name, err)
	})
}

// c2 returns the test pictures' features.
func (g *objectLab) c2(m *hmax.Model) ([][]float32, error) {
	features := make([][]float32, g.test.Len())
	return features, parallel.Try(len(features), func(i int) error {
		key := fmt.Sprint(m.Settings.Contrast, m.Settings.Margin, g.seed, i)
		bands, ok := g.seen.Load(key)
		if !ok {
			img, err := g.test.Image(i)
			if err == nil {
				bands, err = m.C1(img)
			}
			if err != nil {
				return data.Blame(g.test.Label(i).Name, err)
			}
			g.seen.Store(key, bands)
		}
		features[i] = m.C2(bands.([]layers.Band))
		return nil
	})
}

// byClass is the mean, over the classes of d that count, of the percentage whose best score is the right one.
func byClass(d data.Dataset, scores [][]float32, counts func(class int) bool) float64 {
	right := make([][]float64, len(d.Classes()))
	for i, row := range scores {
		if c := d.Label(i).Class; c >= 0 && (counts == nil || counts(c)) {
			percent := 0.0
			if vek32.ArgMax(row) == c {
				percent = 100
			}
			right[c] = append(right[c], percent)
		}
	}
	var means []float64
	for _, hits := range right {
		if len(hits) > 0 {
			means = append(means, stat.Mean(hits, nil))
		}
	}
	if means == nil {
		return 0
	}
	return stat.Mean(means, nil)
}

// overconfidence is the mean probability of the best class, less the share of those that are right, in points.
func overconfidence(d data.Dataset, probabilities [][]float32) (points float64) {
	for i, row := range probabilities {
		best := vek32.ArgMax(row)
		points += 100 * float64(row[best])
		if best == d.Label(i).Class {
			points -= 100
		}
	}
	return points / float64(len(probabilities))
}

// readouts scores four ways of reading the features whose views a top level holds.
func (g *objectLab) readouts(top hmax.IT, features [][]float32) (experiment.Values, error) {
	scores, err := linearScores(&top, features)
	if err != nil {
		return nil, err
	}
	values := experiment.Values{"linear": byClass(g.test, scores, nil)}
	if scores, err = top.Probabilities(features); err != nil {
		return nil, err
	}
	values["own"], values["overconfidence"] = byClass(g.test, scores, nil), overconfidence(g.test, scores)
	for _, name := range []string{"sum", "max"} {
		top.Max = name == "max"
		if scores, err = top.Scores(features); err != nil {
			return nil, err
		}
		values[name] = byClass(g.test, scores, nil)
	}
	return values, nil
}

// linearScores is ridge regression on the standardised features, and a constant.
func linearScores(top *hmax.IT, features [][]float32) ([][]float32, error) {
	const ridge = 0.03
	views := slices.Collect(slices.Chunk(top.Views.Data(), len(features[0])))
	mean := meanRow(views)
	standardised := func(rows [][]float32) *mat.Dense {
		x := mat.NewDense(len(rows), len(mean)+1, nil)
		x.Apply(func(i, j int, _ float64) float64 {
			if j == len(mean) {
				return 1
			}
			return float64(rows[i][j]-mean[j]) * math.Sqrt(float64(top.Gains.Data()[j]))
		}, x)
		return x
	}
	x, targets := standardised(views), mat.NewDense(len(views), len(top.Counts), nil)
	var k, dual, y mat.Dense
	k.Mul(x, x.T())
	for i, object := range top.Owners() {
		k.Set(i, i, k.At(i, i)+ridge)
		targets.Set(i, object, 1)
	}
	if err := dual.Solve(&k, targets); err != nil {
		return nil, err
	}
	y.Product(standardised(features), x.T(), &dual)
	scores := make([][]float32, len(features))
	for i := range scores {
		scores[i] = vek32.FromFloat64(y.RawRowView(i))
	}
	return scores, nil
}

func meanRow(rows [][]float32) []float32 {
	mean := make([]float32, len(rows[0]))
	for _, row := range rows {
		vek32.Add_Inplace(mean, vek32.MulNumber(row, 1/float32(len(rows))))
	}
	return mean
}

type recogniser func(training data.Dataset, seed int) (experiment.Values, error)

func (g *objectLab) hmax(set ...string) recogniser {
	return func(training data.Dataset, seed int) (experiment.Values, error) {
		m, err := g.fit(hmax.Name, training, seed, set...)
		if err != nil {
			return nil, err
		}
		features, err := g.c2(m.(*hmax.Model))
		if err != nil {
			return nil, err
		}
		return g.readouts(*m.(*hmax.Model).IT, features)
	}
}

// pixels puts the same top level on 32x32 pixels, averaged over the channels.
func (g *objectLab) pixels(training data.Dataset, _ int) (experiment.Values, error) {
	thumbnail := func(img *data.Image) ([]float32, error) {
		return meanRow(slices.Collect(slices.Chunk(data.ResizeFloats(img, 32, 32), 32*32))), nil
	}
	pictures, errPictures := eachImage(training, thumbnail)
	features, err := eachImage(g.test, thumbnail)
	if err = cmp.Or(errPictures, err); err != nil {
		return nil, err
	}
	views := make([][][]float32, len(training.Classes()))
	for i, picture := range pictures {
		views[training.Label(i).Class] = append(views[training.Label(i).Class], picture)
	}
	var counts []int
	for _, class := range views {
		counts = append(counts, len(class))
	}
	top := hmax.NewIT(counts, 32*32, pixelWidth)
	top.Calibration = hmax.NewCalibration(len(counts))
	if err := top.Fit(slices.Concat(views...), counts, pixelRidge); err != nil {
		return nil, err
	}
	return g.readouts(*top, features)
}

// What did best on the validation pictures.
const pixelWidth, pixelRidge = 1, 0.1

var (
	lenetSettings = []string{"fit=stretch", "shift=0.1"}
	tuneSettings  = []string{"epochs=3"}
)

// squared is a dataset at the size that lenet takes, so that each epoch shifts small pictures.
type squared struct{ data.Dataset }

func (d squared) Image(i int) (*data.Image, error) {
	img, err := d.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	return data.Resize(img, img.Bounds(), 128, 128), nil
}

func (g *objectLab) lenet(training data.Dataset, seed int) (experiment.Values, error) {
	m, err := g.fit("lenet", squared{training}, seed, lenetSettings...)
	if err != nil {
		return nil, err
	}
	answers, errs := graph.NewPredictor(m).PredictEach(g.test.Len(), g.test.Image)
	scores := make([][]float32, len(answers))
	for i, a := range answers {
		scores[i] = a.Probabilities
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return experiment.Values{"own": byClass(g.test, scores, nil)}, nil
}

func hmaxObjects(l *experiment.Lab) (*experiment.Report, error) {
	g, err := openObjectLab(l)
	if err != nil {
		return nil, err
	}
	s := hmax.Published()
	published := g.hmax(fmt.Sprint("contrast=", s.Contrast), fmt.Sprint("sigma=", s.Sigma), "margin=0", "whiten=false")
	rows := []struct {
		model, features string
		readouts        []string // the first is plotted
		sizes           []int
		measure         recogniser
	}{
		{"hmax", "C2", []string{"own", "sum", "linear", "max", "overconfidence"}, g.sizes, g.hmax()},
		{"published", "C2 as published", []string{"linear", "own", "max"}, g.sizes, published},
		{"tuned", "C2, tuned by gradient", []string{"own"}, []int{g.most()}, g.hmax(tuneSettings...)},
		{"random", "C2, random prototypes", []string{"own"}, g.sizes, g.hmax("shuffle=true")},
		{"pixels", "raw pixels", []string{"own", "max"}, g.sizes, g.pixels},
		{"lenet", "lenet", []string{"own"}, g.sizes, g.lenet},
	}
	r, header := new(experiment.Report), []string{"features", "readout"}
	for _, n := range g.sizes {
		header = append(header, fmt.Sprint(n))
	}
	caption := fmt.Sprintf(
		"Mean accuracy by class (%%) against training pictures a class, on %d test pictures of %s: mean ± standard "+
			"deviation over %d splits. sum is the weighted sum of view-tuned units, max the best of an object's own, "+
			"linear is ridge regression, and own is the calibrated sum, or lenet's answer. overconfidence is its "+
			"mean confidence less its accuracy.",
		g.test.Len(), g.name, l.Seeds)
	t := r.Add(caption, header...)
	var curves []plot.Series
	means := map[string][]float64{}
	for _, row := range rows {
		samples, curve := make([]experiment.Sample, len(g.sizes)), plot.Series{Name: row.features}
		for i, n := range g.sizes {
			if slices.Contains(row.sizes, n) {
				measure := func(seed int) (experiment.Values, error) { return row.measure(g.draw(n, seed), seed) }
				if samples[i], err = l.Repeat(row.model, g.condition(n), l.Seeds, measure); err != nil {
					return nil, err
				}
			}
			curve.Add(float64(n), samples[i].Mean(row.readouts[0]))
		}
		for _, readout := range row.readouts {
			cells := []string{row.features, readout}
			for _, s := range samples {
				cells = append(cells, s.Spread(readout, 1))
			}
			t.Add(cells...)
		}
		curves = append(curves, curve)
		means[row.model] = curve.Y
	}
	leads := r.Add("The first row's least lead over each rival's first row, at any size.", "rival", "points")
	for _, rival := range [][2]string{{"pixels", "raw pixels"}, {"random", "random prototypes"}, {"lenet", "lenet"}} {
		lead := math.Inf(1)
		for i, mean := range means["hmax"] {
			lead = min(lead, mean-means[rival[0]][i])
		}
		if !math.IsNaN(lead) {
			leads.Add(rival[1], fmt.Sprintf("%.1f", lead))
		}
	}
	f := plot.Curves("Learning objects", "training pictures a class", "mean accuracy by class (%)", curves...)
	r.Draw(plot.Row(f, plot.Key(curves...)))
	return r, nil
}
