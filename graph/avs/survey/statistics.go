package survey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/cell"
)

// Statistics is the [Result] of an [Orientation]. The angle, the peaks and a shape's axis are signed if that is.
type Statistics struct {
	orientation.Summary
	HalfLength float64 // the distance at which local order halves; NaN if it does not, and for a band
	Unit       string  // of that, of distances, and squared of an area

	// These are nil where they do not apply.

	Shape       *ShapeStatistics
	ToReference *orientation.Relative
	ToBoundary  *BoundaryStatistics
	Band        *region.Band // without its pixels
}

// ShapeStatistics describe a cell, a tile or another shape.
type ShapeStatistics struct {
	Class string
	region.Geometry
	ToAxis orientation.Relative
}

// BoundaryStatistics describe an area by the nearest parts of a boundary.
type BoundaryStatistics struct {
	orientation.Relative
	Distance float64 // the mean of the area's; negative inside a closed outline
}

// A field is one value of a row: a [cell.Number], an int or a string.
type field struct {
	name  string
	value any
}

// fields lists all but the peaks.
func (s Statistics) fields() []field {
	fields := []field{
		{"angle", cell.Round(s.Angle, 2)},
		{"dispersion", cell.Round(s.Dispersion, 2)},
		{"order_parameter", cell.Round(s.Order, 4)},
		{"coherency", cell.Round(s.Coherency, 4)},
		{"energy", cell.Precise(s.Energy)},
		{"pixels", s.Pixels},
		{"length", cell.Round(s.Length, 0)},
		{"half_length", cell.Precise(s.HalfLength)},
		{"unit", s.Unit},
	}
	add := func(name string, value any) { fields = append(fields, field{name, value}) }
	relative := func(name string, r orientation.Relative) {
		add("angle_to_"+name, cell.Round(r.Angle, 2))
		add("mean_angle_to_"+name, cell.Round(r.Mean, 2))
		add("order_to_"+name, cell.Round(r.Order, 4))
		add("share_along_"+name, cell.Round(r.Along, 4))
		add("share_across_"+name, cell.Round(r.Across, 4))
	}
	if shape := s.Shape; shape != nil {
		add("class", shape.Class)
		add("x", cell.Round(shape.Centre.X, 2))
		add("y", cell.Round(shape.Centre.Y, 2))
		add("area", cell.Precise(shape.Area))
		add("axis", cell.Angle(shape.Axis, 2))
		add("elongation", cell.Round(shape.Elongation, 3))
		relative("axis", shape.ToAxis)
	}
	if s.ToReference != nil {
		relative("reference", *s.ToReference)
	}
	if s.ToBoundary != nil {
		relative("boundary", s.ToBoundary.Relative)
		add("distance_to_boundary", cell.Round(s.ToBoundary.Distance, 4))
	}
	if s.Band != nil {
		add("distance_from", cell.Round(s.Band.From, 6))
		add("distance_to", cell.Round(s.Band.To, 6))
	}
	return fields
}

type printedPeak struct {
	Angle cell.Number `json:"angle"`
	Share cell.Number `json:"share"`
}

func (s Statistics) peaks() []printedPeak {
	peaks := []printedPeak{}
	for _, peak := range s.Peaks {
		peaks = append(peaks, printedPeak{cell.Round(peak.Angle, 2), cell.Round(peak.Share, 4)})
	}
	return peaks
}

// MarshalJSON implements [json.Marshaler].
func (s Statistics) MarshalJSON() ([]byte, error) {
	var members []string
	for _, f := range append(s.fields(), field{"peaks", s.peaks()}) {
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		members = append(members, `"`+f.name+`":`+string(value))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Cells implements [Result].
func (s Statistics) Cells() (cells []Cell) {
	for _, f := range append(s.fields(), field{"peaks", len(s.Peaks)}) {
		if text, is := f.value.(string); is {
			f.value = cell.Text(text)
		}
		cells = append(cells, Cell{f.name, fmt.Sprint(f.value)})
	}
	for i, peak := range s.peaks() {
		name := fmt.Sprint("peak", i+1)
		cells = append(cells, Cell{name + "_angle", peak.Angle.String()}, Cell{name + "_share", peak.Share.String()})
	}
	return cells
}

func (s Statistics) String() string {
	var peaks []string
	for _, peak := range s.peaks() {
		angle := cell.Angle(float64(peak.Angle), 1)
		peaks = append(peaks, fmt.Sprintf("%.1f (%.0f%%)", float64(angle), 100*float64(peak.Share)))
	}
	listed := cmp.Or(strings.Join(peaks, ", "), "none")
	text := fmt.Sprintf("angle %s\tdispersion %s\torder %s\tpeaks %s", cell.Round(s.Angle, 2).OrNull(),
		cell.Round(s.Dispersion, 2).OrNull(), cell.Round(s.Order, 4).OrNull(), listed)
	for _, f := range s.fields() {
		if name, is := strings.CutPrefix(f.name, "angle_to_"); is && fmt.Sprint(f.value) != "" {
			text += fmt.Sprint("\tto ", name, " ", f.value)
		}
	}
	return text
}
