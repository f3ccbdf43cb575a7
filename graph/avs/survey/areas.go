package survey

import (
	"encoding/csv"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/parallel"
)

// measureAreas gives the statistics of a page's areas, and offers their files. Shapes have none of their own:
// they share those of all of them together. Bands have none.
func (o *Orientation) measureAreas(p *Page, picture plot.Orientations) ([]Result, error) {
	regions, shapes := make([]orientation.Region, len(p.Areas)), []region.Pixels(nil)
	for i, area := range p.Areas {
		if regions[i] = area.Region; area.Shape != nil {
			shapes = append(shapes, area.Pixels)
		}
	}
	if shapes != nil && p.Wants("histogram", "order", "series", "svg") {
		regions = append(regions, orientation.Region{Pixels: region.Union(shapes...)})
	}
	parts, err := picture.Map.Parts(regions...)
	if err != nil {
		return nil, err
	}
	var tangents orientation.Tangents
	if p.Boundary != nil {
		tangents = picture.Map.Tangents(p.Boundary)
	}
	results := make([]Result, len(p.Areas))
	parallel.For(len(results), func(i int) { results[i] = o.statistics(p, p.Areas[i], &parts[i], tangents) })
	for i := range parts {
		area := Area{Name: "all regions"}
		if i < len(p.Areas) {
			area = p.Areas[i]
		}
		if area.Shape == nil && area.Band == nil && p.Wants("histogram", "order", "series", "svg") {
			o.saveArea(p, area, &parts[i], picture)
		}
	}
	if shapes != nil || p.Boundary != nil {
		p.SavePicture("-regions.png", func() image.Image { return drawAreas(p, picture, results) })
	}
	return results, nil
}

func (o *Orientation) statistics(p *Page, a Area, part *orientation.Part, tangents orientation.Tangents) Statistics {
	s := Statistics{Summary: part.Summary(), HalfLength: math.NaN()}
	_, _, s.Unit = region.Scale(p.Image.PixelSize)
	if a.Band != nil {
		s.Band = &region.Band{From: a.Band.From, To: a.Band.To}
	} else {
		s.HalfLength = part.Decay().HalfLength()
	}
	if a.Shape != nil {
		s.Shape = &ShapeStatistics{Class: a.Shape.Class, Geometry: a.Pixels.Geometry(p.Image.PixelSize)}
		s.Shape.ToAxis, s.Shape.Axis = s.To(s.Shape.Axis), o.shown(s.Shape.Axis)
	}
	if o.Reference != nil {
		s.ToReference = new(s.To(*o.Reference))
	}
	if p.Boundary != nil {
		s.ToBoundary = new(BoundaryStatistics)
		s.ToBoundary.Relative, s.ToBoundary.Distance = part.ToBoundary(tangents)
	}
	s.Angle = o.shown(s.Angle)
	for i, peak := range s.Peaks {
		s.Peaks[i].Angle = o.shown(peak.Angle)
	}
	return s
}

func (o *Orientation) saveArea(p *Page, area Area, part *orientation.Part, picture plot.Orientations) {
	summary, number := part.Summary(), cell.Count(area.Number)
	title := Place{File: filepath.Base(p.File), Page: p.Page}.String() + ", " + cell.Printable(area.Name)
	p.Follow(area.Name, o.shown(summary.Angle), summary.Order)
	p.SavePlot("-histogram"+number, func() *plot.Figure { return picture.Histogram(title, summary) })
	p.Save("-histogram"+number+".csv", func(w io.Writer) error { return o.writeHistogram(w, summary) })
	if p.Wants("order") {
		decay := part.Decay()
		p.SavePlot("-order"+number, func() *plot.Figure { return plot.Decay(title, decay) })
		p.Save("-order"+number+".csv", func(w io.Writer) error { return writeDecay(w, decay) })
	}
}

func writeDecay(w io.Writer, d orientation.Decay) error {
	rows := [][]string{{"distance", "unit", "order"}}
	for i, distance := range d.Distance {
		order := cell.Round(d.Order[i], 4)
		rows = append(rows, []string{cell.Precise(distance).String(), cell.Text(d.Unit), order.String()})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// drawAreas labels a shape with its angle, and a band with its angle to the boundary.
func drawAreas(p *Page, picture plot.Orientations, results []Result) image.Image {
	degrees := func(angle float64) string {
		if math.IsNaN(angle) {
			return "none"
		}
		return cell.Angle(angle, 0).String() + "°"
	}
	var outlines []plot.Outlined
	for i, area := range p.Areas {
		s := results[i].(Statistics)
		outline := plot.Outlined{Pixels: area.Pixels, Note: degrees(s.Angle), Angle: s.Angle, Order: s.Order}
		if !area.tile { // whose name is only its place
			outline.Name = fmt.Sprintf("%.20s", cell.Printable(area.Name))
		}
		if area.Band != nil {
			outline.Note, outline.Angle = degrees(s.ToBoundary.Angle), math.NaN()
		}
		if area.Pixels != nil {
			outlines = append(outlines, outline)
		}
	}
	var boundary []region.Path
	if p.Boundary != nil {
		boundary = p.Boundary.Paths
	}
	return picture.Overlay(outlines, boundary)
}

func writeDefects(w io.Writer, defects []orientation.Defect) error {
	rows := [][]string{{"x", "y", "charge", "direction"}}
	for _, d := range defects {
		rows = append(rows, []string{
			fmt.Sprint(d.X), fmt.Sprint(d.Y), fmt.Sprint(d.Charge), cell.Round(d.Direction, 1).String(),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
