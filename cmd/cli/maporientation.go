package cli

import (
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

// orientationMapper is map for the orientation detector.
type orientationMapper struct {
	*mapping
	mapper *avs.Mapper
	window *float64
	signed bool
}

func (m *mapping) orientationFlags() *orientationMapper {
	o := &orientationMapper{mapping: m}
	o.window = m.rangeFlag("window", avs.DefaultWindow, avs.MinWindow, avs.MaxWindow, "standard deviation of the Gaussian window, in `pixels`")
	m.flags.BoolVar(&o.signed, "signed", false, "give angles from -90 to 90, as OrientationJ does")
	m.flags.Func("mask", "measure where this image, or in a folder the one of the same name, is not black; each `FILE` is a region", func(path string) error {
		m.regions = append(m.regions, &region{name: filepath.Base(path), mask: path})
		return nil
	})
	m.flags.Func("rect", "measure this rectangle, in pixels from the top left; each `x,y,width,height` is a region", func(text string) error {
		n, ok := numbers(text, 4)
		if !ok || min(n[0], n[1], n[2]-1, n[3]-1) < 0 || slices.ContainsFunc(n, func(x float64) bool { return x != float64(int(x)) }) {
			return errors.New("give x,y,width,height, such as 0,0,200,100")
		}
		x, y, w, h := int(n[0]), int(n[1]), int(n[2]), int(n[3])
		m.regions = append(m.regions, &region{name: fmt.Sprintf("%dx%d+%d+%d", w, h, x, y), rect: image.Rect(x, y, x+w, y+h)})
		return nil
	})
	return o
}

func (o *orientationMapper) start(bank *avs.Bank) (err error) {
	o.out.header = slices.Concat(commonHeader, strings.Fields("angle dispersion order_parameter coherency energy pixels peaks"))
	if len(o.regions) == 0 {
		o.regions = []*region{{name: "all"}}
	}
	o.mapper, err = avs.NewMapper(bank, *o.window)
	return err
}

func (o *orientationMapper) page(stack *data.Stack, i int, row mapRow) error {
	img, unit, err := stack.Measure(i)
	picture := plot.Orientations{Image: img, Signed: o.signed}
	if err == nil {
		picture.Map, err = o.mapper.Map(img)
	}
	if err == nil {
		err = o.out.writeMap(row.Output, picture, unit)
	}
	if err != nil {
		return o.report(row, err)
	}
	for n, r := range o.regions {
		row, suffix := row, "-histogram"
		if row.Region = r.name; len(o.regions) > 1 {
			suffix += fmt.Sprint(n + 1)
		}
		summary, err := r.summarise(picture.Map, row.File, i, stack.Len(), o.reader)
		if err == nil {
			summary.Energy *= unit * unit // so that pages and files compare
			row.orientationRow = orientationRowOf(summary, o.signed)
			err = o.out.writeHistogram(suffix, row, picture, summary)
		}
		if err := o.report(row, err); err != nil {
			return err
		}
	}
	return nil
}
