package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

func inspectVerb(c *command) func([]string) error {
	testData := c.testDataFlags("measure the pruned model and the circuit on", c.readerFlags())

	return func(operands []string) error {
		if err := checkCount(c, cmp.Or(testData.name(), "bars")); err != nil {
			return err
		}
		runs := c.openRuns(operands)
		if len(runs) == 0 {
			return nil
		}
		c.printTables(inspect.Settings(runs...), inspect.Shapes(runs...), inspect.Metrics(runs...))
		for _, r := range runs {
			record := describeRun(r)
			if m, ok := r.Model.(inspect.Dendritic); ok {
				c.inspectDendrites(r, m, testData, record)
			}
			if c.json {
				if err := c.print(record, ""); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// openRuns opens those that it can, and the built-in detector if none is named.
func (c *command) openRuns(paths []string) (runs []*inspect.Run) {
	if len(paths) == 0 {
		paths = []string{recipes.Builtin}
	}
	for _, path := range paths {
		if r, err := inspect.OpenIn(c.registry, path); err != nil {
			c.fail(err)
		} else {
			runs = append(runs, r)
		}
	}
	return runs
}

// printTables prints those that have rows, unless the results are to be JSON.
func (c *command) printTables(tables ...*table.Table) {
	for _, t := range tables {
		if !c.json && len(t.Rows) > 0 {
			fmt.Fprintf(c.stdout, "%s\n\n", t)
		}
	}
}

func describeRun(r *inspect.Run) map[string]any {
	spec, shapes := r.Model.Spec(), map[string][]int{}
	for _, p := range r.Model.Params() {
		shapes[p.Path] = p.Value.Shape()
	}
	record := map[string]any{
		"run": r.Name, "model": spec.Name, "classes": spec.Classes, "settings": spec.Settings, "config": r.Job,
		"parameters": graph.CountParams(r.Model.Params()), "shapes": shapes, "last_epoch": nil, "test": r.Test,
	}
	if len(r.History) > 0 {
		record["last_epoch"] = r.History[len(r.History)-1]
	}
	if m, ok := r.Model.(train.Measurer); ok {
		record["measures"] = m.Measures()
	}
	return record
}

// inspectDendrites prints the circuit and adds it to the record, unscored if the images cannot be had.
func (c *command) inspectDendrites(r *inspect.Run, m inspect.Dendritic, testData testDataFlags, record map[string]any) {
	d, source, err := testData.open(r)
	var forms inspect.Forms
	if err == nil {
		forms, err = inspect.Prune(m, d)
	}
	if err != nil {
		c.fail(fmt.Errorf("%s: the circuit cannot be measured: %w", r.Name, err))
		d = nil
		forms, _ = inspect.Prune(m, nil)
	}
	neurons, scores := m.Circuit(), "not measured: name some images with -data"
	if d != nil {
		record["measured_on"], scores = source, fmt.Sprintf("measured on %d images: %s", d.Len(), printable(source))
	}
	record["circuit"], record["forms"] = describeCircuit(neurons), forms
	if !c.json {
		fmt.Fprintf(c.stdout, "%s: synapses\n%s\n%s\n\n%s\n\n", printable(r.Name), inspect.Legend, inspect.Synapses(neurons), inspect.Formulas(neurons))
		fmt.Fprintf(c.stdout, "%s: %s\n%s\n\n", printable(r.Name), scores, forms.Table())
	}
}

func describeCircuit(neurons []layers.Neuron) (records []map[string]any) {
	for _, n := range neurons {
		var branches []map[string]layers.State
		for _, gate := range n.Branches {
			states := map[string]layers.State{}
			for i, contact := range gate {
				states[n.Inputs[i].Name] = contact.State()
			}
			branches = append(branches, states)
		}
		records = append(records, map[string]any{"soma": n.Name, "formula": n.Formula(), "branches": branches})
	}
	return records
}

// testDataFlags choose the images that a run is measured on.
type testDataFlags struct {
	c      *command
	source *string
	count  *int
	reader *data.Reader
}

func (c *command) testDataFlags(purpose string, reader *data.Reader) testDataFlags {
	return testDataFlags{
		c:      c,
		source: c.flags.String("data", "", "`SOURCE` to "+purpose+" (default: the run's own test images, or else generated bars)"),
		count:  c.countFlag("n", 2000, 1, 1e8, "`number` of images to generate"),
		reader: reader,
	}
}

func (f testDataFlags) name() string { return *f.source }

// given reports whether the flags replace a run's own test images.
func (f testDataFlags) given() bool { return f.name() != "" || f.c.given("n") }

// open returns the images and their description, or nil if none suit the model.
func (f testDataFlags) open(r *inspect.Run) (data.Dataset, string, error) {
	if !f.given() && r.Job != nil && r.Job.Labelled() {
		_, test, err := r.Job.Datasets()
		if err != nil || test.Len() > 0 {
			return test, "the run's test set, from " + cmp.Or(r.Job.Test, r.Job.Data), err
		}
	}
	if f.name() == "" && !data.Oriented(r.Model.Spec().Classes) {
		return nil, "", nil
	}
	name := cmp.Or(f.name(), "bars")
	source, err := f.c.registry.Sources(*f.reader, *f.count, 1).Open(name, recipes.Testing)
	if err != nil {
		return nil, "", err
	} else if f.c.registry.Generates(name) {
		return source.All(), "generated " + name, nil
	}
	return source.All(), strings.TrimSuffix(name, "/"), nil
}
