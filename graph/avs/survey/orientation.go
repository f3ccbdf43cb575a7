package survey

import (
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/cell"
)

// Orientation is the [Mapper] of local orientation. Its results are [Statistics].
type Orientation struct {
	// Signed gives angles in (-90, 90], as OrientationJ does, and not in [0, 180).
	Signed bool
	Figures

	window float64
	mapper *avs.Mapper
}

// NewOrientation returns a mapper for a model and a window, as [avs.NewMapper] takes them.
func NewOrientation(model graph.Model, window float64) (*Orientation, error) {
	mapper, err := avs.NewMapper(model, window)
	if err != nil {
		return nil, err
	}
	return &Orientation{window: window, mapper: mapper}, nil
}

// Layout implements [Mapper].
func (o *Orientation) Layout() Layout {
	l := Layout{
		Model:   o.mapper.Model(),
		Whole:   "all",
		Columns: strings.Fields("angle dispersion order_parameter coherency energy pixels length peaks"),
		Result:  Statistics{},
		Outputs: slices.Concat(figureOutputs, []Output{
			{Kind: "histogram", Suffix: "-histogram.png"},
			{Kind: "histogram", Suffix: "-histogram.csv", Header: "angle_deg,share\n"},
			{Kind: "svg", Suffix: "-histogram.svg"},
		}, ArrayOutputs("angle", "confidence", "coherency", "energy")),
	}
	if o.window != 0 {
		l.Flags = append(l.Flags, "-window", fmt.Sprint(o.window))
	}
	if o.Signed {
		l.Flags = append(l.Flags, "-signed")
	}
	l.Flags = append(l.Flags, o.Figures.flags()...)
	return l
}

// Map implements [Mapper].
func (o *Orientation) Map(p *Page) ([]Result, error) {
	var arrays orientation.Arrays
	if p.Wants("npy", "tiff") {
		arrays = orientation.Angles | orientation.Tensor
	} else if p.Wants("map", "vectors") {
		arrays = orientation.Angles
	}
	m, err := o.mapper.MapArrays(p.Image, arrays)
	if err != nil {
		return nil, err
	}
	picture := plot.Orientations{Image: p.Image, Map: m, Signed: o.Signed, Spacing: o.Spacing, ScaleBar: o.ScaleBar}
	o.saveFigures(p, picture)
	if p.Wants("npy", "tiff") {
		o.saveArrays(p, m)
	}
	results := make([]Result, len(p.Areas))
	for i, area := range p.Areas {
		summary, err := m.Summarise(area.Region)
		if err != nil {
			return nil, err
		}
		results[i] = o.statistics(summary)
		title := Place{File: filepath.Base(p.File), Page: p.Page}.String() + ", " + cell.Printable(area.Name)
		suffix := "-histogram" + cell.Count(area.Number)
		p.SavePlot(suffix, func() *plot.Figure { return picture.Histogram(title, summary) })
		p.Save(suffix+".csv", func(w io.Writer) error { return o.writeHistogram(w, summary) })
	}
	return results, nil
}

// shown is an angle as the user asked for it.
func (o *Orientation) shown(degrees float64) float64 {
	if o.Signed {
		return orientation.Signed(degrees)
	}
	return degrees
}

func (o *Orientation) saveArrays(p *Page, m *orientation.Map) {
	angles := m.Angle
	if o.Signed {
		angles = make([]float32, len(m.Angle))
		for i, a := range m.Angle {
			angles[i] = float32(o.shown(float64(a)))
		}
	}
	p.SaveArray("angle", m.Width, m.Height, angles, p.Image.PixelSize)
	p.SaveArray("confidence", m.Width, m.Height, m.Confidence, p.Image.PixelSize)
	p.SaveArray("coherency", m.Width, m.Height, m.Coherency, p.Image.PixelSize)
	p.SaveArray("energy", m.Width, m.Height, m.Energy, p.Image.PixelSize)
}

func (o *Orientation) writeHistogram(w io.Writer, s orientation.Summary) error {
	first := 0
	if o.Signed {
		first = -89
	}
	rows := [][]string{{"angle_deg", "share"}}
	for angle := first; angle < first+orientation.Bins; angle++ {
		share := s.Histogram[(angle+orientation.Bins)%orientation.Bins]
		rows = append(rows, []string{strconv.Itoa(angle), cell.Round(share, 8).String()})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (o *Orientation) statistics(s orientation.Summary) Statistics {
	s.Angle, s.Peaks = o.shown(s.Angle), slices.Clone(s.Peaks)
	for i, peak := range s.Peaks {
		s.Peaks[i].Angle = o.shown(peak.Angle)
	}
	return Statistics{s}
}
