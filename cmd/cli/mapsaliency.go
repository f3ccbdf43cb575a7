package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/settings"
)

// saliencyMapper is map for a retinotopic model.
type saliencyMapper struct {
	*mapping
	eye      *retinotopy.Eye
	model    *retinotopy.Model
	label    string
	class    int
	fixation *retinotopy.Fixation // where to go in place of the best cell
}

func (m *mapping) saliencyFlags() *saliencyMapper {
	s := &saliencyMapper{mapping: m}
	m.flags.StringVar(&s.label, "label", "", "retinotopic: search for this `class` (default: any, with no prior)")
	m.flags.Func("fixation", "retinotopic: make the saccade to `x,y`, in pixels from the top left", func(text string) error {
		xy, ok := numbers(text, 2)
		if !ok {
			return errors.New("give x,y, such as 40,100")
		}
		s.fixation = &retinotopy.Fixation{X: xy[0], Y: xy[1]}
		return nil
	})
	return s
}

func (s *saliencyMapper) start(model *retinotopy.Model) error {
	s.model, s.eye, s.class = model, retinotopy.NewEye(model), retinotopy.NoPrior
	s.out.header = slices.Concat(commonHeader, strings.Fields("prior before_label before_confidence x y radius label confidence where_x where_y where_label where_confidence"))
	if classes := model.Spec().Classes; s.given("label") {
		if s.class = slices.Index(classes, s.label); s.class < 0 {
			return misuse{settings.Unknown("class", s.label, classes)}
		}
	}
	return nil
}

// A saccadeRow is a search's result. Where is absent for a model that learned from whole images.
type saccadeRow struct {
	Prior  *string `json:"prior"`
	Before look    `json:"before"`
	look
	Where *look `json:"where,omitempty"`
}

type look struct {
	X          number `json:"x"`
	Y          number `json:"y"`
	Radius     number `json:"radius"`
	Label      string `json:"label"`
	Confidence number `json:"confidence"`
}

func lookOf(l retinotopy.Look) look {
	return look{rounded(l.X, 1), rounded(l.Y, 1), rounded(l.Radius, 1), l.Label, rounded(l.Confidence, 4)}
}

func (l look) String() string {
	return fmt.Sprintf("%s,%s %s %.2f", l.X, l.Y, printable(l.Label), float64(l.Confidence))
}

func (r *saccadeRow) text() string {
	text := fmt.Sprintf("centre %s\tsaccade %s", r.Before, r.look)
	if r.Where != nil {
		text += "\twhere " + r.Where.String()
	}
	return text
}

func (r *saccadeRow) columns() []string {
	cells := []string{"", cell.Text(r.Before.Label), r.Before.Confidence.String(), r.X.String(), r.Y.String(), r.Radius.String(), cell.Text(r.Label), r.Confidence.String()}
	if r.Prior != nil {
		cells[0] = cell.Text(*r.Prior)
	}
	if w := r.Where; w != nil {
		cells = append(cells, w.X.String(), w.Y.String(), cell.Text(w.Label), w.Confidence.String())
	}
	return cells
}

func (s *saliencyMapper) page(stack *data.Stack, i int, row mapRow) error {
	img, err := stack.Page(i)
	if err == nil {
		row.saccadeRow, err = s.search(img, row.Output)
	}
	return s.report(row, err)
}

func (s *saliencyMapper) search(img *data.Image, name string) (*saccadeRow, error) {
	search, err := s.eye.Search(img)
	if err != nil {
		return nil, err
	}
	chosen := []retinotopy.Look{search.Best(s.class)}
	if s.fixation != nil {
		if chosen, err = s.eye.Look(img, *s.fixation); err != nil {
			return nil, err
		}
	}
	row := &saccadeRow{Before: lookOf(search.Centre()), look: lookOf(chosen[0])}
	if s.given("label") {
		row.Prior = &s.label
	}
	if s.model.Settings.Learn == "boxes" {
		where, _, err := s.eye.Saccade(img)
		if row.Where = new(lookOf(where)); err != nil {
			return nil, err
		}
	}
	picture := mapOutput{"map", "-saliency.png", func(w io.Writer) error {
		f, err := s.eye.Picture(img, search, s.class, chosen[0])
		if err != nil {
			return err
		}
		return f.WritePNG(w)
	}}
	return row, s.out.write(name, append(arrayOutputs("-saliency", retinotopy.Side, retinotopy.Side, search.Saliency(s.class)), picture)...)
}
