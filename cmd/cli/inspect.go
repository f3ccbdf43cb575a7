package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
	"github.com/striate/striate/train/sweep"
)

func inspectVerb(c *command) func([]string) error {
	testData := c.testDataFlags("score a circuit or other table on")
	group := c.groupFlag()
	c.readerFlags()

	return func(operands []string) error {
		options, err := testData()
		if err != nil {
			return err
		}
		runs := c.openRuns(operands)
		if len(runs) == 0 {
			return nil
		}
		groups := group(runs...)
		for _, t := range []*table.Table{groups.Settings(), groups.Shapes(), groups.Metrics()} {
			if !c.json && len(t.Rows) > 0 {
				fmt.Fprintf(c.stdout, "%s\n\n", t)
			}
		}
		for _, r := range runs {
			g := groups[slices.IndexFunc(groups, func(g inspect.Group) bool { return slices.Contains(g.Runs, r) })]
			if !c.json && r != g.Runs[0] { // one circuit stands for a group's
				continue
			}
			if err := c.printViews(r, g.Name, options); err != nil {
				return err
			}
		}
		return nil
	}
}

// groupFlag declares -each, and returns what groups runs as that says.
func (c *command) groupFlag() func(...*inspect.Run) inspect.Groups {
	each := c.flags.Bool("each", false, "show each run by itself, although some differ only in their seed")
	return func(runs ...*inspect.Run) inspect.Groups {
		if *each {
			return inspect.Each(runs...)
		}
		return inspect.BySeed(runs...)
	}
}

// openRuns opens those that it can, and the built-in detector if none is named. A sweep stands for its runs.
func (c *command) openRuns(paths []string) (runs []*inspect.Run) {
	if len(paths) == 0 {
		paths = []string{recipes.Builtin}
	}
	for _, path := range paths {
		members := sweep.RunFolders(path)
		if members == nil {
			members = []string{path}
		}
		for _, member := range members {
			if r, err := inspect.OpenIn(c.registry, member); err != nil {
				c.fail(err)
			} else {
				runs = append(runs, r)
			}
		}
	}
	return runs
}

// printViews prints the tables of a run's views or, under -json, the run's whole record.
func (c *command) printViews(r *inspect.Run, group string, options inspect.Options) error {
	record, tables := describeRun(r), map[string]any{}
	record["group"] = group
	views, context := r.Views(options)
	for _, v := range views {
		if v.Table == nil {
			continue
		}
		t, err := v.Table(context)
		if err != nil {
			c.fail(fmt.Errorf("%s: %w", r.Name, err))
		}
		switch {
		case t == nil:
		case !c.json:
			c.printTable(r, t)
		case t.JSON != nil:
			maps.Copy(record, t.JSON)
		default:
			tables[v.Name] = map[string]any{"header": t.Header, "rows": t.Rows}
			record["tables"] = tables
		}
	}
	if !c.json {
		return nil
	}
	return c.print(record, "")
}

func (c *command) printTable(r *inspect.Run, t *view.Table) {
	if t.Caption != "" {
		fmt.Fprintln(c.stdout, printable(r.Name+": "+t.Caption))
	}
	fmt.Fprintf(c.stdout, "%s\n\n", t.Table)
}

func describeRun(r *inspect.Run) map[string]any {
	spec, shapes := r.Model.Spec(), map[string][]int{}
	for _, p := range r.Model.Params() {
		shapes[p.Path] = p.Value.Shape()
	}
	record := map[string]any{
		"run": r.Name, "model": spec.Name, "classes": spec.Classes, "settings": spec.Settings, "config": r.Job,
		"parameters": graph.CountParams(r.Model.Params()), "shapes": shapes, "last_epoch": nil, "test": nil,
	}
	if r.Test != nil {
		record["test"] = r.Test.Record()
	}
	if r.Folds != nil {
		record["cross_validation"] = r.Folds
	}
	if len(r.History) > 0 {
		record["last_epoch"] = r.History[len(r.History)-1]
	}
	if m, ok := r.Model.(train.Measurer); ok {
		record["measures"] = m.Measures()
	}
	return record
}

// testDataFlags declares the flags that replace a run's own test images, and returns what reads them.
func (c *command) testDataFlags(purpose string) func() (inspect.Options, error) {
	const unlessGiven = " (default: the run's own test images, or else generated bars)"
	given := c.flags.String("data", "", "`SOURCE` to "+purpose+unlessGiven)
	count := c.countFlag("n", inspect.TestCount, 1, 1e8, "`number` of images to generate")

	open := func(r *inspect.Run) (data.Dataset, string, error) {
		if *given == "" && !data.Oriented(r.Model.Spec().Classes) {
			return nil, "", nil
		}
		name := cmp.Or(*given, "bars")
		sources := c.registry.Sources(c.agreeChannel(r.Model), *count, 1).For(r.Model.Spec().Settings)
		source, err := sources.Open(name, recipes.Testing)
		if err != nil {
			return nil, "", err
		}
		if c.registry.Generates(name) {
			return source.All(), "generated " + name, nil
		}
		return source.All(), strings.TrimSuffix(name, "/"), nil
	}
	return func() (o inspect.Options, err error) {
		if *given != "" || c.given("n") {
			o.Test = open
		}
		return o, checkCount(c, cmp.Or(*given, "bars"))
	}
}
