package papers

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/internal/cputime"
	"github.com/striate/striate/train/experiment"
)

// A trial is an image to search, with its object's class and extent.
type trial struct {
	img    *data.Image
	class  int
	middle image.Point // of the object's box
	inside func(image.Point) bool
}

// oneEach keeps, of the rows for each image, the one with the largest box. Rows with no box are left out.
func oneEach(d data.Dataset) data.Dataset {
	area := func(i int) int { box := d.Label(i).Target.Box; return box.Dx() * box.Dy() }
	largest := map[string]int{}
	for i := range d.Len() {
		label := d.Label(i)
		if j, seen := largest[label.Name]; label.Target != nil && (!seen || area(i) > area(j)) {
			largest[label.Name] = i
		}
	}
	return data.Subset(d, slices.Sorted(maps.Values(largest)))
}

// newTrial takes the object's extent from its mask, or else from its box.
func newTrial(d data.Dataset, i int) (trial, error) {
	label := d.Label(i)
	img, err := d.Image(i)
	if err != nil {
		return trial{}, err
	}
	t := trial{img, label.Class, label.Target.Fixation, func(p image.Point) bool { return p.In(label.Target.Box) }}
	if label.Target.Mask == "" {
		return t, nil
	}
	stack, err := data.DefaultReader().Open(label.Target.Mask)
	if err != nil {
		return t, err
	}
	defer stack.Close()
	mask, err := stack.Mask(0)
	if err == nil && mask.Bounds() != img.Bounds() {
		err = fmt.Errorf("%s: the mask is %dx%d, but its image is %dx%d", label.Target.Mask, mask.Width, mask.Height,
			img.Width, img.Height)
	}
	t.inside = func(p image.Point) bool { return mask.Pix[p.Y*mask.Width+p.X] > 0 }
	return t, err
}

// offCentre takes the largest crop in which the object's middle is, on each axis, a random
// 0.4 to 0.8 of the way from the centre to either edge. The crop may cut the object.
func (t trial) offCentre(i int) trial {
	r := data.Random(0, "crop", i)
	span := func(middle, length int) (from, to int) {
		before := 0.5 + float64(2*r.IntN(2)-1)*(0.2+0.2*r.Float64()) // the crop's share that is before the middle
		side := min(float64(middle)/before, float64(length-middle)/(1-before))
		return middle - int(before*side), middle + max(1, int((1-before)*side))
	}
	var crop image.Rectangle
	crop.Min.X, crop.Max.X = span(t.middle.X, t.img.Width)
	crop.Min.Y, crop.Max.Y = span(t.middle.Y, t.img.Height)
	inside := func(p image.Point) bool { return t.inside(p.Add(crop.Min)) }
	return trial{data.Resize(t.img, crop, crop.Dx(), crop.Dy()), t.class, t.middle.Sub(crop.Min), inside}
}

// searchScores are percentages of the images, and CPU milliseconds an image.
func searchScores(ctx context.Context, m *retinotopy.Model, d data.Dataset, cropped bool) (experiment.Values, error) {
	v, eye := experiment.Values{}, retinotopy.NewEye(m)
	score := func(name string, hit bool, share float64) {
		v[name] += 0 // so that a measure with no hits is there
		if hit {
			v[name] += 100 * share / float64(d.Len())
		}
	}
	for i := range d.Len() {
		t, err := newTrial(d, i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		} else if cropped {
			t = t.offCentre(i)
		}
		start := cputime.Used()
		search, err := eye.Search(t.img)
		searched := cputime.Used()
		after, _, errSaccade := eye.Saccade(t.img)
		if err = cmp.Or(err, errSaccade); err != nil {
			return nil, err
		}
		v["search_ms"] += 1000 * (searched - start).Seconds() / float64(d.Len())
		v["where_ms"] += 1000 * (cputime.Used() - searched).Seconds() / float64(d.Len())
		for _, look := range search {
			score("anywhere", t.inside(look.Pixel()), 1/float64(len(search)))
		}
		score("centre", t.inside(search.Centre().Pixel()), 1)
		score("pointing", search.Points(t.class, t.inside), 1)
		score("where_pointing", t.inside(after.Pixel()), 1)
		score("before", search.Centre().Class == t.class, 1)
		score("no_prior", search.Best(retinotopy.NoPrior).Class == t.class, 1)
		score("prior", search.Best(t.class).Class == t.class, 1)
		other := (t.class + 1) % len(d.Classes())
		score("false_pointing", search.Points(other, t.inside), 1)
		score("false_prior", search.Best(other).Class == other, 1)
		score("where", after.Class == t.class, 1)
	}
	return v, nil
}
