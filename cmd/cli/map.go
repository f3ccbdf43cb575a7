package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/retinotopy"
)

type mapping struct {
	*command
	ctx     context.Context
	mapPage func(stack *data.Stack, i int, row mapRow) error // which reports its rows
	regions []*region
	out     mapFolder
	rows    []mapRow
}

func mapVerb(c *command) func([]string) error {
	m := &mapping{command: c}
	load, orientation, saliency := c.weightsFlag(), m.orientationFlags(), m.saliencyFlags()
	c.readerFlags()
	c.flags.StringVar(&m.out.dir, "o", "", "`folder` for the pictures, the arrays and summary.csv")
	save := c.flags.String("save", strings.Join(mapOutputs, ","), "what to write for each image, beside the summary: a `list` of these, or none")

	return func(operands []string) error {
		if m.out.dir == "" {
			return misusef("map needs -o, the folder to write to")
		}
		model, err := load()
		if err != nil {
			return err
		}
		kinds, others := mapOutputs, []string{"label", "fixation"}
		switch model := model.(type) {
		case *avs.Bank:
			m.mapPage, err = orientation.page, orientation.start(model)
		case *retinotopy.Model:
			m.mapPage, err = saliency.page, saliency.start(model)
			kinds, others = []string{"map", "npy", "tiff"}, []string{"window", "signed", "mask", "rect"}
		default:
			err = misusef("map needs an %s or a %s model, but the weights are of %s", avs.BankName, retinotopy.Name, model.Spec().Name)
		}
		if err != nil {
			return err
		} else if i := slices.IndexFunc(others, c.given); i >= 0 {
			return misusef("-%s cannot apply to the model %s", others[i], model.Spec().Name)
		}
		if m.out.kinds = kinds; *save == "none" {
			m.out.kinds = nil
		} else if c.given("save") {
			if m.out.kinds, err = chooseFrom("output", *save, kinds); err != nil {
				return misuse{err}
			}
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

// numbers reads n of them, with commas between.
func numbers(text string, n int) (all []float64, ok bool) {
	for part := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if all = append(all, x); err != nil || !(math.Abs(x) < 1e9) {
			return nil, false
		}
	}
	return all, len(all) == n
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
		row.Output = m.out.claim(row.Output, f.Path)
		if err := cmp.Or(m.mapPage(stack, i, row), m.stdout.Flush()); err != nil {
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
