package papers

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// redrawn is a dataset with other images, which have no targets.
type redrawn struct {
	data.Dataset
	draw func(i int) (*data.Image, error)
}

func (d redrawn) Image(i int) (*data.Image, error) { return d.draw(i) }

func (d redrawn) Label(i int) data.Label {
	label := d.Dataset.Label(i)
	label.Target = nil
	return label
}

// centred cuts each image to the square about its object, half as wide again as the box if there
// is room, or else to its middle square. It shrinks those of over 256 pixels.
func centred(d data.Dataset) data.Dataset {
	return redrawn{d, func(i int) (*data.Image, error) {
		img, err := d.Image(i)
		if err != nil {
			return nil, err
		}
		part := img.Square()
		if t := d.Label(i).Target; t != nil {
			at := t.Fixation
			room := min(at.X, at.Y, img.Width-1-at.X, img.Height-1-at.Y)
			radius := min(3*max(t.Box.Dx(), t.Box.Dy())/4, room)
			part = image.Rect(at.X, at.Y, at.X+1, at.Y+1).Inset(-radius)
		}
		return data.Resize(img, part, min(part.Dx(), 256), min(part.Dx(), 256)), nil
	}}
}

// A transform is a way to move the test images.
type transform struct {
	name   string
	values []float64
	move   func(float64) data.Move
}

func transforms(quick bool) []transform {
	step := 10.0
	if quick {
		step = 40
	}
	var degrees []float64
	for x := 0.0; x < 360; x += step {
		degrees = append(degrees, x)
	}
	return []transform{
		{"rotation (°)", degrees, func(x float64) data.Move { return data.Move{Degrees: x} }},
		{"zoom (times)", []float64{0.5, 0.7, 1, 1.4, 2},
			func(x float64) data.Move { return data.Move{Octaves: math.Log2(x)} }},
		{"shift (% of the side)", []float64{0, 6, 12, 19, 25},
			func(x float64) data.Move { return data.Move{Right: x / 100} }},
	}
}

func (c twinLab) scoreTransformed(m *retinotopy.Model) (experiment.Values, error) {
	v := experiment.Values{"worst": 100}
	images, err := eachImage(c.test, func(img *data.Image) (*data.Image, error) { return img, nil })
	if err != nil {
		return nil, err
	}
	for i, a := range transforms(c.Quick) {
		for _, x := range a.values {
			moved := func(i int) (*data.Image, error) { return a.move(x).Image(images[i]), nil }
			score, err := train.Evaluate(m, redrawn{c.test, moved})
			if err = cmp.Or(err, c.Context.Err()); err != nil {
				return nil, err
			}
			v[fmt.Sprint(a.name, x)] = 100 * score.Accuracy
			if i == 0 && x == 0 {
				v["upright"] = 100 * score.Accuracy
			}
			if i == 0 {
				v["worst"] = min(v["worst"], 100*score.Accuracy)
			}
		}
	}
	return v, nil
}

// longTraining is for natural images, which a model that ignores rotation is slow to learn.
var longTraining = []string{"epochs=36", "batch=128", "min_steps=1200"}

func retinotopyRotation(l *experiment.Lab) (*experiment.Report, error) {
	c, err := openTwinLab(l)
	if err != nil {
		return nil, err
	} else if data.Oriented(c.test.Classes()) {
		return nil, fmt.Errorf("%s: its classes are angles, which a rotation changes", l.Data)
	}
	c.training, c.test = centred(c.training), centred(c.test)
	samples := make([]experiment.Sample, len(twins))
	for i, view := range twins {
		set := []string{"view=" + view}
		if !c.generated && !l.Quick {
			set = append(set, longTraining...)
		}
		if samples[i], err = c.repeat(view, "rotation with a suited retina", set, c.scoreTransformed); err != nil {
			return nil, err
		}
	}
	r, polar, square := new(experiment.Report), samples[0], samples[1]
	t := r.Add("Accuracy (%) of twins that learned from upright images, each cut to its object if it has a box. "+
		"The test images are moved, bilinearly. "+c.method(),
		"test images", "logpolar", "cartesian")
	row := func(name, key string) { t.Add(name, polar.Spread(key, 1), square.Spread(key, 1)) }
	row("upright", "upright")
	row("at each seed's worst rotation", "worst")
	var panels []*plot.Figure
	curves := make([]plot.Series, len(twins))
	for i, a := range transforms(l.Quick) {
		for j, view := range twins {
			curves[j] = plot.Series{Name: view, X: a.values}
			for _, x := range a.values {
				curves[j].Y = append(curves[j].Y, samples[j].Mean(fmt.Sprint(a.name, x)))
				if i > 0 && j == 0 && a.move(x) != (data.Move{}) {
					row(fmt.Sprint(a.name, " ", x), fmt.Sprint(a.name, x))
				}
			}
		}
		f := plot.Curves("", a.name, "accuracy (%)", curves...)
		f.Width, f.Height = 170, 135
		f.Plot.Y.Min, f.Plot.Y.Max = 0, 100
		panels = append(panels, f)
	}
	claim := r.Claims()
	lost := func(s experiment.Sample, key string) difference { return minus(s.Of("upright"), s.Of(key)) }
	learned := polar.Mean("upright") > 10+100/float64(len(c.test.Classes())) // a model at chance has nothing to lose
	apart := math.Abs(polar.Mean("upright") - square.Mean("upright"))
	claim("upright, the twins are about as accurate (within 3 points)", learned && apart <= 3,
		"%.1f against %.1f", polar.Mean("upright"), square.Mean("upright"))
	claim("the log-polar twin resists rotation (within 3 points)", learned && lost(polar, "worst").mean() <= 3,
		"it loses %.1f at worst, and the Cartesian %.1f", lost(polar, "worst").mean(), lost(square, "worst").mean())
	far := fmt.Sprint(transforms(l.Quick)[2].name, 25.0)
	claim("it is more sensitive to a shift", minus(lost(polar, far), lost(square, far)).significant(),
		"at a quarter of the side it loses %.1f, and the Cartesian %.1f", lost(polar, far).mean(),
		lost(square, far).mean())
	r.Draw(plot.Row(append(panels, plot.Key(curves...))...))
	return r, nil
}
