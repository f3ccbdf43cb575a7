// Package saliency lets a survey map where a retinotopic model would look in each image.
package saliency

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs/survey"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/settings"
)

// A Mapper is a [survey.Mapper] whose results are [Saccade]s.
type Mapper struct {
	// Fixation, if it is not nil, is where the saccade goes, in place of the best cell.
	Fixation *retinotopy.Fixation

	model *retinotopy.Model
	eye   *retinotopy.Eye
	label string
	class int
}

// New returns a mapper that searches for the class with this label, or for any if it is empty.
func New(model *retinotopy.Model, label string) (*Mapper, error) {
	m := &Mapper{model: model, eye: retinotopy.NewEye(model), label: label, class: retinotopy.NoPrior}
	if classes := model.Spec().Classes; label != "" {
		if m.class = slices.Index(classes, label); m.class < 0 {
			return nil, settings.Unknown("class", label, classes)
		}
	}
	return m, nil
}

var columns = strings.Fields(`prior before_label before_confidence x y radius label confidence
	where_x where_y where_label where_confidence`)

// Layout implements [survey.Mapper].
func (m *Mapper) Layout() survey.Layout {
	l := survey.Layout{Model: m.model, Columns: columns, Result: Saccade{}}
	l.Outputs = append([]survey.Output{{Kind: "map", Suffix: "-saliency.png"}}, survey.ArrayOutputs("saliency")...)
	if m.label != "" {
		l.Flags = append(l.Flags, "-label", m.label)
	}
	if m.Fixation != nil {
		l.Flags = append(l.Flags, "-fixation", fmt.Sprintf("%v,%v", m.Fixation.X, m.Fixation.Y))
	}
	return l
}

// Map implements [survey.Mapper].
func (m *Mapper) Map(p *survey.Page) ([]survey.Result, error) {
	search, err := m.eye.Search(p.Image)
	if err != nil {
		return nil, err
	}
	s := Saccade{Prior: m.label, Before: search.Centre(), After: search.Best(m.class)}
	if m.Fixation != nil {
		looks, err := m.eye.Look(p.Image, *m.Fixation)
		if err != nil {
			return nil, err
		}
		s.After = looks[0]
	}
	if m.model.Settings.Learn == "boxes" {
		where, _, err := m.eye.Saccade(p.Image)
		if err != nil {
			return nil, err
		}
		s.Where = &where
	}
	p.SaveArray("saliency", retinotopy.Side, retinotopy.Side, search.Saliency(m.class), data.PixelSize{})
	p.Save("-saliency.png", func(w io.Writer) error {
		figure, err := m.eye.Picture(p.Image, search, m.class, s.After)
		if err != nil {
			return err
		}
		return figure.WritePNG(w)
	})
	return []survey.Result{s}, nil
}

// A Saccade is the result of a search.
type Saccade struct {
	Prior         string           // the class that was sought, if any
	Before, After retinotopy.Look  // at the centre, and where the search led
	Where         *retinotopy.Look // where the Where network led; nil for a model that learned from whole images
}

// A look is as rows give it.
type look struct {
	X          cell.Number `json:"x"`
	Y          cell.Number `json:"y"`
	Radius     cell.Number `json:"radius"`
	Label      string      `json:"label"`
	Confidence cell.Number `json:"confidence"`
}

func lookOf(l retinotopy.Look) look {
	return look{cell.Round(l.X, 1), cell.Round(l.Y, 1), cell.Round(l.Radius, 1), l.Label, cell.Round(l.Confidence, 4)}
}

func (l look) String() string {
	return fmt.Sprintf("%s,%s %s %.2f", l.X, l.Y, cell.Printable(l.Label), float64(l.Confidence))
}

// MarshalJSON implements [json.Marshaler].
func (s Saccade) MarshalJSON() ([]byte, error) {
	record := struct {
		Prior  *string `json:"prior"`
		Before look    `json:"before"`
		look
		Where *look `json:"where,omitempty"`
	}{Before: lookOf(s.Before), look: lookOf(s.After)}
	if s.Prior != "" {
		record.Prior = &s.Prior
	}
	if s.Where != nil {
		record.Where = new(lookOf(*s.Where))
	}
	return json.Marshal(record)
}

func (s Saccade) String() string {
	text := fmt.Sprintf("centre %s\tsaccade %s", lookOf(s.Before), lookOf(s.After))
	if s.Where != nil {
		text += "\twhere " + lookOf(*s.Where).String()
	}
	return text
}

// Cells implements [survey.Result].
func (s Saccade) Cells() []survey.Cell {
	before, after := lookOf(s.Before), lookOf(s.After)
	texts := []string{
		cell.Text(s.Prior), cell.Text(before.Label), before.Confidence.String(),
		after.X.String(), after.Y.String(), after.Radius.String(), cell.Text(after.Label), after.Confidence.String(),
	}
	if s.Where != nil {
		where := lookOf(*s.Where)
		texts = append(texts, where.X.String(), where.Y.String(), cell.Text(where.Label), where.Confidence.String())
	}
	cells := make([]survey.Cell, len(texts))
	for i, text := range texts {
		cells[i] = survey.Cell{Column: columns[i], Text: text}
	}
	return cells
}
