package survey

import (
	"encoding/csv"
	"fmt"
	"io"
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
	// Reference, if it is not nil, is an axis in degrees to which each area gets its angle.
	Reference *float64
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
	const columns = "angle dispersion order_parameter coherency energy pixels length half_length unit peaks"
	l := Layout{
		Model:   o.mapper.Model(),
		Whole:   "all",
		Columns: strings.Fields(columns),
		Default: []string{"map", "histogram", "overlay", "series"},
		Result:  Statistics{},
		Outputs: slices.Concat(figureOutputs, []Output{
			{Kind: "histogram", Suffix: "-histogram.png"},
			{Kind: "histogram", Suffix: "-histogram.csv", Header: "angle_deg,share\n"},
			{Kind: "overlay", Suffix: "-regions.png"},
			{Kind: "order", Suffix: "-order.png"},
			{Kind: "order", Suffix: "-order.csv", Header: "distance,unit,order\n"},
			{Kind: "svg", Suffix: "-histogram.svg"},
			{Kind: "svg", Suffix: "-order.svg"},
		}, SeriesOutputs(), ArrayOutputs("angle", "confidence", "coherency", "energy")),
	}
	if o.window != 0 {
		l.Flags = append(l.Flags, "-window", fmt.Sprint(o.window))
	}
	if o.Signed {
		l.Flags = append(l.Flags, "-signed")
	}
	if o.Reference != nil {
		l.Flags = append(l.Flags, "-reference", fmt.Sprint(*o.Reference))
	}
	l.Flags = append(l.Flags, o.flags()...)
	return l
}

// Map implements [Mapper].
func (o *Orientation) Map(p *Page) ([]Result, error) {
	var arrays orientation.Arrays
	if p.Wants("npy", "tiff") {
		arrays = orientation.Angles | orientation.Tensor
	} else if p.Wants("map", "vectors", "defects") {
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
	return o.measureAreas(p, picture)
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
