package papers

import (
	"fmt"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train/experiment"
)

// The field that shapes are shown on, and their size when they are learned, in pixels.
const fieldSide, shapeSize = 160, 64

// posed is each of the shapes once, in one pose.
type posed struct {
	data.Dataset
	pose data.Pose
}

func inPose(p data.Pose) data.Dataset { return posed{data.Shapes(len(data.ShapeNames()), 0), p} }

func (d posed) Image(i int) (*data.Image, error) {
	return data.Shape(d.Classes()[i], fieldSide, d.pose)
}

var levelNames = []string{"pixels", "C1", "C2"}

// levels returns each shape at each of the levelNames: [level][shape][feature].
func levels(m *hmax.Model, p data.Pose) ([3][][]float32, error) {
	var all [3][][]float32
	shapes, err := eachImage(inPose(p), func(img *data.Image) (x [3][]float32, err error) {
		bands, err := m.C1(img)
		if err != nil {
			return x, err
		}
		for _, b := range bands {
			x[1] = append(x[1], b.Cells...)
		}
		x[0] = data.ResizeFloats(img, fieldSide, fieldSide)
		x[2] = m.C2(bands)
		return x, nil
	})
	for _, shape := range shapes {
		for i, x := range shape {
			all[i] = append(all[i], x)
		}
	}
	return all, err
}

// similarity is the cosine between each shape and each stored one, about their sets' means.
func similarity(shown, stored [][]float32) (scores [][]float32) {
	shownMean, storedMean := meanRow(shown), meanRow(stored)
	for _, x := range shown {
		row := make([]float32, len(stored))
		for j, view := range stored {
			row[j] = vek32.CosineSimilarity(vek32.Sub(x, shownMean), vek32.Sub(view, storedMean))
		}
		scores = append(scores, row)
	}
	return scores
}

// A change is a way to move the shapes from where they were learned.
type change struct {
	name   string
	values []float64
	pose   func(float64) data.Pose
}

func (c change) key(x float64, level, measure string) string {
	return fmt.Sprintf("%s %v: %s %s", c.name, x, level, measure)
}

var changes = []change{
	{"shift (pixels)", []float64{0, 3, 6, 12, 24, 36, 45},
		func(x float64) data.Pose { return data.Pose{X: x, Y: -x / 3, Size: shapeSize} }},
	{"size (times)", []float64{0.5, 0.6, 0.7, 0.85, 1, 1.2, 1.4, 1.7, 2},
		func(x float64) data.Pose { return data.Pose{Size: shapeSize * x} }},
	{"rotation (°)", []float64{0, 10, 20, 30, 45, 60, 90},
		func(x float64) data.Pose { return data.Pose{Size: shapeSize, Angle: x} }},
}

// tolerance learns each shape from one picture, and shows them all after each change.
func tolerance(l *experiment.Lab, seed int) (experiment.Values, error) {
	home, set := inPose(data.Pose{Size: shapeSize}), []string{"height=0"}
	if l.Quick {
		set = append(set, "prototypes=32")
	}
	trained, err := l.Fit(hmax.Name, set, seed, home)
	if err != nil {
		return nil, err
	}
	m, v := trained.(*hmax.Model), experiment.Values{}
	stored, err := levels(m, data.Pose{Size: shapeSize})
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		for _, x := range c.values {
			shown, err := levels(m, c.pose(x))
			if err != nil {
				return nil, err
			}
			for i, level := range levelNames {
				scores := similarity(shown[i], stored[i])
				for j, row := range scores {
					v[c.key(x, level, "response")] += float64(row[j]) / float64(len(scores))
				}
				if level == "C2" {
					if scores, err = m.IT.Probabilities(shown[i]); err != nil {
						return nil, err
					}
				}
				v[c.key(x, level, "right")] = byClass(home, scores, nil)
			}
		}
	}
	return v, nil
}

func hmaxInvariance(l *experiment.Lab) (*experiment.Report, error) {
	measure := func(seed int) (experiment.Values, error) { return tolerance(l, seed) }
	s, err := l.Repeat(hmax.Name, "shapes shifted, scaled and turned", l.Seeds, measure)
	if err != nil {
		return nil, err
	}
	r := new(experiment.Report)
	caption := fmt.Sprintf(
		"Eight shapes of %d pixels are learned from one picture each, and then changed; a shift goes right, and a "+
			"third as far down. The response is a level's likeness (a cosine) to what it was. Pixels and C1 name the "+
			"shape that they are most like; hmax gives its own answer. Mean ± standard deviation over %d sets of "+
			"prototypes.",
		shapeSize, l.Seeds)
	t := r.Add(caption, "change", "by", "response of pixels", "of C1", "of C2", "right (%) by pixels", "by C1",
		"by hmax")
	var panels [2][]*plot.Figure
	curves := make([]plot.Series, len(levelNames))
	for _, c := range changes {
		for _, x := range c.values {
			mean := func(level, measure string, places int) string {
				return s[:1].Spread(c.key(x, level, measure), places) // below C2, the seed changes nothing
			}
			t.Add(c.name, fmt.Sprint(x), mean("pixels", "response", 2), mean("C1", "response", 2),
				s.Spread(c.key(x, "C2", "response"), 2),
				mean("pixels", "right", 0), mean("C1", "right", 0), s.Spread(c.key(x, "C2", "right"), 0))
		}
		for row, measure := range []string{"response", "right"} {
			for i, level := range levelNames {
				curves[i] = plot.Series{Name: level, X: c.values}
				for _, x := range c.values {
					curves[i].Y = append(curves[i].Y, s.Mean(c.key(x, level, measure)))
				}
			}
			f := plot.Curves("", c.name, []string{"response", "shapes right (%)"}[row], curves...)
			f.Width, f.Height = 170, 135
			f.Plot.Y.Min = min(f.Plot.Y.Min, 0)
			panels[row] = append(panels[row], f)
		}
	}
	least := func(c change, low, high float64) float64 {
		worst := 100.0
		for _, x := range c.values {
			if low <= x && x <= high {
				worst = min(worst, s.Mean(c.key(x, "C2", "right")))
			}
		}
		return worst
	}
	claim := r.Claims()
	shift, size := least(changes[0], 0, 45), least(changes[1], 0.7, 1.4)
	claim("one view is recognised in other places", shift >= 90, "at worst %.0f%% right", shift)
	claim("and at other sizes, over an octave", size >= 90, "at worst %.0f%% right from 0.7 to 1.4 times", size)
	r.Draw(plot.Row(plot.Grid(len(changes), slices.Concat(panels[:]...)...), plot.Key(curves...)))
	return r, nil
}
