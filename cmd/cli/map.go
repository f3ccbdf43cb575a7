package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/avs/survey"
)

// A mapKind is a kind of model that map takes, with the flags that apply to it alone.
type mapKind struct {
	model  string
	flags  []string
	mapper func(graph.Model) (survey.Mapper, error) // nil for a model of another kind
}

func mapVerb(c *command) func([]string) error {
	load, reader, regions := c.weightsFlagFor(avs.FieldName), c.readerFlags(), c.regionFlags()
	allRegions := c.shapeFlags(regions)
	kinds := []mapKind{c.orientationFlags(), c.saliencyFlags()}
	dir := c.flags.String("o", "", "`folder` for the pictures, the arrays and "+survey.Summary)
	save := c.flags.String("save", "map,histogram,overlay,series", "what to write beside the summary: none, or a "+
		"`list` of map, histogram, overlay, series, vectors, order, defects, svg, npy and tiff")

	return func(operands []string) error {
		if *dir == "" {
			return misusef("map needs -o, the folder to write to")
		}
		model, err := load()
		if err != nil {
			return err
		}
		mapper, err := c.mapperFor(model, kinds)
		if err != nil {
			return err
		}
		layout := mapper.Layout()
		options := survey.Options{Reader: *reader, Save: layout.Default}
		if options.Regions, err = allRegions(); err != nil {
			return err
		}
		if layout.Default == nil {
			options.Save = layout.Kinds()
		}
		if *save == "none" {
			options.Save = nil
		} else if c.given("save") {
			if options.Save, err = chooseFrom("output", *save, layout.Kinds()); err != nil {
				return misuse{err}
			}
		}
		s, err := survey.Open(*dir, mapper, options)
		if err != nil {
			return err
		}
		ctx, stop := interruptible()
		defer stop()
		err = c.eachBatch(operands, func(files []data.File) error { return s.Map(ctx, files, c.printRow) })
		return cmp.Or(err, s.Close())
	}
}

func (c *command) mapperFor(model graph.Model, kinds []mapKind) (mapper survey.Mapper, err error) {
	var names, otherFlags []string
	for _, kind := range kinds {
		m, err := kind.mapper(model)
		if err != nil {
			return nil, err
		}
		if m == nil {
			names, otherFlags = append(names, kind.model), append(otherFlags, kind.flags...)
		} else {
			mapper = m
		}
	}
	name := model.Spec().Name
	if mapper == nil {
		return nil, misusef("map needs a model of %s, but the weights are of %s", strings.Join(names, " or "), name)
	}
	if i := slices.IndexFunc(otherFlags, c.given); i >= 0 {
		return nil, misusef("-%s cannot apply to the model %s", otherFlags[i], name)
	}
	return mapper, nil
}

func (c *command) printRow(row survey.Row) error {
	if row.Err != nil {
		return cmp.Or(c.printFailure(row.Place, row.Err), c.stdout.Flush())
	}
	return cmp.Or(c.print(row, row.String()), c.stdout.Flush())
}
