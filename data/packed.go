package data

import (
	"fmt"
	"math"
	"slices"
)

// packed is a dataset of small images of one size, held in memory as their file has them.
type packed struct {
	path    string
	classes []string
	labels  []uint8
	images  []Image
}

func (p packed) Len() int          { return len(p.labels) }
func (p packed) Classes() []string { return p.classes }

func (p packed) Label(i int) Label {
	return Label{Name: fmt.Sprintf("%s[%d]", p.path, i), Class: int(p.labels[i]), Angle: math.NaN()}
}

func (p packed) Image(i int) (*Image, error) {
	img := p.images[i]
	img.Pix = slices.Clone(img.Pix)
	return &img, nil
}

// checked refuses a label that names no class.
func (p packed) checked() (Dataset, error) {
	if top := slices.Max(p.labels); int(top) >= len(p.classes) {
		err := fmt.Errorf("the file is damaged: it has the label %d, but there are %d classes", top, len(p.classes))
		return nil, fileError(p.path, err)
	}
	return p, nil
}

// sourceOf joins the parts for training. If there are none, the test images stand alone, as an unsplit source.
func sourceOf(training []Dataset, test Dataset) Source {
	if len(training) == 0 {
		return Source{Train: test}
	}
	all := training[0]
	for _, part := range training[1:] {
		all = joined{all, part}
	}
	return Source{all, test}
}
