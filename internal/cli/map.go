package cli

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/settings"
)

// A region is a rectangle, a mask file or a folder of them, or the whole image.
type region struct {
	name string
	rect image.Rectangle
	mask string
}

type mapping struct {
	*command
	mapper  *avs.Mapper
	reader  data.Reader
	regions []region
	signed  bool
	out     mapFolder
	rows    []mapRow
}

func mapVerb(c *command) func([]string) error {
	m := &mapping{command: c}
	load, reader := c.weightsFlag(), c.readerFlags()
	window := c.rangeFlag("window", avs.DefaultWindow, avs.MinWindow, avs.MaxWindow, "standard deviation of the Gaussian window, in `pixels`")
	c.flags.StringVar(&m.out.dir, "o", "", "`folder` for the pictures, the arrays and summary.csv")
	c.flags.BoolVar(&m.signed, "signed", false, "give angles from -90 to 90, as OrientationJ does")
	save := c.flags.String("save", strings.Join(mapOutputs, ","), "what to write for each image, beside the summary: a `list` of these, or none")
	c.flags.Func("mask", "measure where this image, or in a folder the one of the same name, is not black; each `FILE` is a region", func(path string) error {
		m.regions = append(m.regions, region{name: filepath.Base(path), mask: path})
		return nil
	})
	c.flags.Func("rect", "measure this rectangle, in pixels from the top left; each `x,y,width,height` is a region", func(text string) error {
		var x, y, w, h int
		if n, _ := fmt.Sscanf(strings.ReplaceAll(text, " ", "")+";", "%d,%d,%d,%d;", &x, &y, &w, &h); n < 4 || strings.Count(text, ",") > 3 || min(x, y, w-1, h-1) < 0 {
			return errors.New("give x,y,width,height, such as 0,0,200,100")
		}
		m.regions = append(m.regions, region{name: fmt.Sprintf("%dx%d+%d+%d", w, h, x, y), rect: image.Rect(x, y, x+w, y+h)})
		return nil
	})

	return func(operands []string) error {
		if m.out.dir == "" {
			return misusef("map needs -o, the folder to write to")
		}
		m.out.kinds = strings.Split(*save, ",")
		for _, kind := range m.out.kinds {
			if known := append(slices.Clone(mapOutputs), "none"); !slices.Contains(known, kind) {
				return misuse{settings.Unknown("output", kind, known)}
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
		if m.reader = *reader; len(m.regions) == 0 {
			m.regions = []region{{name: "all"}}
		}
		if err := os.MkdirAll(m.out.dir, 0o777); err != nil {
			return err
		}
		err = c.eachBatch(operands, func(files []data.File) error {
			for _, f := range files {
				if !slices.Contains(operands, f.Path) && (m.out.owns(f.Path) || m.isMask(f.Path)) {
					continue
				}
				if err := m.file(f); err != nil {
					return err
				}
			}
			return nil
		})
		return cmp.Or(err, m.out.writeSummary(m.rows))
	}
}

func (m *mapping) isMask(path string) bool {
	return slices.ContainsFunc(m.regions, func(r region) bool { return sameFile(r.mask, path) || sameFile(r.mask, filepath.Dir(path)) })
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
	name := m.out.name(f.Path)
	for i := range stack.Len() {
		row := mapRow{page: page{File: f.Path}, Output: name}
		if stack.Len() > 1 {
			row.Number, row.Output = i+1, fmt.Sprint(name, "-page", i+1)
		}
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
		row, name := row, row.Output
		if row.Region = r.name; len(m.regions) > 1 {
			name += fmt.Sprint("-region", n+1)
		}
		summary, err := m.summarise(picture.Map, r, row.File, i)
		if err == nil {
			row.fill(summary, m.signed)
			err = m.out.writeHistogram(name, row, picture, summary)
		}
		if err := m.report(row, err); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapping) summarise(field *orientation.Map, r region, file string, page int) (s orientation.Summary, err error) {
	inside := orientation.Region{Rect: r.rect}
	if r.mask != "" {
		if inside.Mask, err = m.readMask(r.mask, file, page); err != nil {
			return s, err
		}
	}
	if s, err = field.Summarise(inside); err == nil && s.Pixels == 0 {
		err = fmt.Errorf("the mask %s is black all over, which leaves nothing to measure", r.mask)
	}
	return s, err
}

// readMask reads the mask for a page of a file: the same page, if the mask is a stack.
func (m *mapping) readMask(path, file string, page int) (*data.Image, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		masks := data.Files(path)
		i := slices.IndexFunc(masks, func(f data.File) bool { return strings.EqualFold(stem(f.Path), stem(file)) })
		if i < 0 {
			return nil, fmt.Errorf("the folder %s has no mask named %s", path, stem(file))
		}
		path = masks[i].Path
	}
	stack, err := data.Reader{MaxPixels: m.reader.MaxPixels}.Open(path)
	if err != nil {
		return nil, err
	}
	defer stack.Close()
	if stack.Len() == 1 {
		page = 0
	}
	return stack.Page(page)
}

func (m *mapping) report(row mapRow, err error) error {
	if err = data.Blame(row.File, err); err == nil {
		m.rows = append(m.rows, row)
		return m.print(row, row.String())
	}
	m.fail(err)
	m.rows = append(m.rows, mapRow{page: row.page, Region: row.Region, err: err})
	if m.json {
		return m.print(failure{row.page, err.Error()}, "")
	}
	return nil
}
