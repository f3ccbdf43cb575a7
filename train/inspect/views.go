package inspect

import (
	"cmp"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// Options say what a run's views show. Their zero value is what the command shows with no flags.
type Options struct {
	Image  *data.Image  // to show the model; nil for a bar
	Sweeps []data.Sweep // for the tuning curves; nil for the angle of a bar and of a grating
	Stages []string     // whose tuning is drawn; nil for the answer, and the somas if there are any
	// Test opens and describes the images to measure the model on. If it is nil, they are
	// the run's own test images or else, for a model of angles, generated bars.
	Test func(*Run) (images data.Dataset, description string, err error)
}

// Stimulus returns the pattern that a model is shown by default: a bar, edge or grating at 45 degrees.
func Stimulus(kind string) data.Pattern {
	p := data.NewPattern(kind)
	p.Angle = 45
	return p
}

// Views returns the figures and tables that every model has, then the model's own, with
// the context to call them in.
func (r *Run) Views(o Options) ([]view.View, view.Context) {
	views := []view.View{
		view.Drawing("learning", r.drawLearning),
		{Name: "confusion", Figure: func(c view.Context) (*plot.Figure, error) { return r.drawConfusion(c, o) }},
		{Name: "tuning", Figure: func(view.Context) (*plot.Figure, error) { return r.drawTuning(o) }},
		{Name: "responses", Figure: func(c view.Context) (*plot.Figure, error) { return Responses(r.Model, c.Image) }},
	}
	if m, ok := r.Model.(Dendritic); ok {
		views = slices.Insert(views, 2, circuitViews(m)...)
	}
	if _, ok := r.Model.(train.Wired); ok {
		views = append(views, view.Drawing("cost", func() *plot.Figure { return Cost(r.History) }))
	}
	if m, ok := r.Model.(view.Provider); ok {
		for _, own := range m.Views() {
			views = slices.DeleteFunc(views, func(v view.View) bool { return v.Name == own.Name })
			views = append(views, own)
		}
	}
	return views, r.context(o)
}

// Figure draws the view that has this name. It is nil if there is nothing to draw.
func (r *Run) Figure(name string, o Options) (*plot.Figure, error) {
	views, context := r.Views(o)
	var names []string
	for _, v := range views {
		if v.Figure == nil {
			continue
		}
		if v.Name == name {
			return v.Figure(context)
		}
		names = append(names, v.Name)
	}
	return nil, settings.Unknown("figure", name, names)
}

func (r *Run) context(o Options) view.Context {
	c := view.Context{Image: o.Image, Chosen: o.Image != nil, Test: r.testImages}
	if !c.Chosen {
		c.Image, _ = Stimulus("bar").Image()
	}
	if o.Test != nil {
		c.Test = func() (data.Dataset, string, error) { return o.Test(r) }
	}
	for _, e := range r.History {
		c.History = append(c.History, view.Epoch{Number: e.Epoch, Measures: e.Measures, Wiring: e.Wiring})
	}
	return c
}

// TestCount is the number of images that are generated to measure a model which has no test images of its own.
const TestCount = 2000

func (r *Run) testImages() (data.Dataset, string, error) {
	if r.Job != nil && r.Job.Labelled() {
		_, test, err := r.Job.Datasets()
		if err != nil || test.Len() > 0 {
			return test, "the run's test set, from " + cmp.Or(r.Job.Test, r.Job.Data), err
		}
	}
	if !data.Oriented(r.Model.Spec().Classes) {
		return nil, "", nil
	}
	return data.Bars(TestCount, 1^uint64(recipes.Testing)), "generated bars", nil
}

func (r *Run) drawLearning() *plot.Figure {
	if !r.HasLoss() {
		return nil
	}
	return Learning(r)
}

func (r *Run) drawConfusion(c view.Context, o Options) (*plot.Figure, error) {
	classes := r.Model.Spec().Classes
	if len(classes) == 0 {
		return nil, nil
	}
	if r.Test != nil && o.Test == nil {
		return Confusion(classes, *r.Test)
	}
	images, _, err := c.Test()
	if err != nil || images == nil {
		return nil, err
	}
	metrics, err := train.Evaluate(r.Model, images)
	if err != nil {
		return nil, err
	}
	return Confusion(classes, metrics)
}

func (r *Run) drawTuning(o Options) (*plot.Figure, error) {
	if len(o.Stages) == 0 {
		if len(r.Model.Spec().Classes) == 0 {
			return nil, nil
		}
		if _, ok := r.Model.(Dendritic); ok {
			o.Stages = []string{"dendrite/soma"}
		}
		o.Stages = append(o.Stages, probe.Answer)
	}
	if o.Sweeps == nil {
		for _, kind := range []string{"bar", "grating"} {
			sweep, _ := Stimulus(kind).Sweep("angle")
			o.Sweeps = append(o.Sweeps, sweep)
		}
	}
	var all []probe.Tuning
	for _, sweep := range o.Sweeps {
		tunings, err := probe.Tune(r.Model, sweep, o.Stages...)
		if err != nil {
			return nil, err
		}
		all = append(all, tunings...)
	}
	return Tuning(all...), nil
}
