package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs"
)

type mapping struct {
	*command
	ctx     context.Context
	mapper  *avs.Mapper
	regions []*region
	signed  bool
	out     mapFolder
	rows    []mapRow
}

func mapVerb(c *command) func([]string) error {
	m := &mapping{command: c}
	load := c.weightsFlag()
	c.readerFlags()
	window := c.rangeFlag("window", avs.DefaultWindow, avs.MinWindow, avs.MaxWindow, "standard deviation of the Gaussian window, in `pixels`")
	c.flags.StringVar(&m.out.dir, "o", "", "`folder` for the pictures, the arrays and summary.csv")
	c.flags.BoolVar(&m.signed, "signed", false, "give angles from -90 to 90, as OrientationJ does")
	save := c.flags.String("save", strings.Join(mapOutputs, ","), "what to write for each image, beside the summary: a `list` of these, or none")
	c.flags.Func("mask", "measure where this image, or in a folder the one of the same name, is not black; each `FILE` is a region", func(path string) error {
		m.regions = append(m.regions, &region{name: filepath.Base(path), mask: path})
		return nil
	})
	c.flags.Func("rect", "measure this rectangle, in pixels from the top left; each `x,y,width,height` is a region", func(text string) error {
		var x, y, w, h int
		if n, _ := fmt.Sscanf(strings.ReplaceAll(text, " ", "")+";", "%d,%d,%d,%d;", &x, &y, &w, &h); n < 4 || strings.Count(text, ",") > 3 || min(x, y, w-1, h-1) < 0 {
			return errors.New("give x,y,width,height, such as 0,0,200,100")
		}
		m.regions = append(m.regions, &region{name: fmt.Sprintf("%dx%d+%d+%d", w, h, x, y), rect: image.Rect(x, y, x+w, y+h)})
		return nil
	})

	return func(operands []string) error {
		if m.out.dir == "" {
			return misusef("map needs -o, the folder to write to")
		}
		if *save != "none" {
			var err error
			if m.out.kinds, err = chooseFrom("output", *save, mapOutputs); err != nil {
				return misuse{err}
			}
		}
		model, err := load()
		if err != nil {
			return err
		}
		bank, ok := model.(*avs.Bank)
		if !ok {
			return misusef("map needs an %s model, but the weights are of %s", avs.BankName, model.Spec().Name)
		}
		if m.mapper, err = avs.NewMapper(bank, *window); err != nil {
			return err
		}
		if len(m.regions) == 0 {
			m.regions = []*region{{name: "all"}}
		}
		if err := m.out.open(); err != nil {
			return err
		}
		ctx, stop := interruptible()
		defer stop()
		m.ctx = ctx
		return cmp.Or(m.all(operands), m.out.writeSummary(m.rows))
	}
}

// all maps the images, but not the masks and earlier results that lie among them.
func (m *mapping) all(operands []string) error {
	outputsApart := !slices.ContainsFunc(operands, func(path string) bool { return sameFile(path, m.out.dir) })
	return m.eachBatch(operands, func(files []data.File) error {
		for _, f := range files {
			isMask := slices.ContainsFunc(m.regions, func(r *region) bool { return r.holds(f.Path) })
			isOutput := sameFile(filepath.Dir(f.Path), m.out.dir) && (outputsApart || m.out.owns(filepath.Base(f.Path)))
			if !m.named[f.Path] && (isMask || isOutput) {
				continue
			}
			if err := m.file(f); err != nil {
				return err
			}
		}
		return nil
	})
}

// file maps each page. Its error is for the results' stream; the file's own are reported.
func (m *mapping) file(f data.File) error {
	if f.Err != nil {
		return m.report(mapRow{page: page{File: f.Path}}, f.Err)
	}
	stack, err := m.reader.Open(f.Path)
	if err != nil {
		return m.report(mapRow{page: page{File: f.Path}}, err)
	}
	defer stack.Close()
	for i := range stack.Len() {
		if m.ctx.Err() != nil {
			return errors.New("interrupted: summary.csv lists what was done")
		}
		row := mapRow{page: page{File: f.Path}, Output: stem(f.Path)}
		if stack.Len() > 1 {
			row.Number, row.Output = i+1, fmt.Sprint(row.Output, "-page", i+1)
		}
		row.Output = m.out.claim(row.Output)
		if err := cmp.Or(m.page(stack, i, row), m.stdout.Flush()); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapping) page(stack *data.Stack, i int, row mapRow) error {
	img, err := stack.Page(i)
	picture := plot.Orientations{Image: img, Signed: m.signed}
	if err == nil {
		picture.Map, err = m.mapper.Map(img)
	}
	if err == nil {
		err = m.out.writeMap(row.Output, picture)
	}
	if err != nil {
		return m.report(row, err)
	}
	for n, r := range m.regions {
		row, suffix := row, "-histogram"
		if row.Region = r.name; len(m.regions) > 1 {
			suffix += fmt.Sprint(n + 1)
		}
		summary, err := r.summarise(picture.Map, row.File, i, stack.Len(), m.reader)
		if err == nil {
			row.fill(summary, m.signed)
			err = m.out.writeHistogram(suffix, row, picture, summary)
		}
		if err := m.report(row, err); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapping) report(row mapRow, err error) error {
	if err = data.Blame(row.File, err); err == nil {
		m.rows = append(m.rows, row)
		return m.print(row, row.String())
	}
	m.fail(err)
	m.rows = append(m.rows, mapRow{page: row.page, Region: row.Region, Output: row.Output, err: err})
	if m.json {
		return m.print(struct {
			failure
			Region string `json:"region,omitempty"`
		}{failure{row.page, err.Error()}, row.Region}, "")
	}
	return nil
}
