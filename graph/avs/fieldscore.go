package avs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/parallel"
)

// Score implements train.Scorer. Its measures are means over the images that have traced points:
//
//	local_error  the mean error in degrees at the points that lie on one fibre; no angle is wrong by 90
//	order_error  how far the map's order parameter is from that of all the points
func (m *Field) Score(d data.Dataset) (map[string]float64, error) {
	mapper := &Mapper{model: m}
	local, order := make([]float64, d.Len()), make([]float64, d.Len())
	err := parallel.Try(d.Len(), func(i int) (err error) {
		local[i], order[i], err = mapper.errorsOn(d, i)
		return data.Blame(d.Label(i).Name, err)
	})
	if err != nil {
		return nil, err
	}
	var localSum, orderSum, traced float64
	for i := range local {
		if !math.IsNaN(local[i]) {
			localSum, orderSum, traced = localSum+local[i], orderSum+order[i], traced+1
		}
	}
	if traced == 0 {
		return nil, errors.New("no image has a traced point to score")
	}
	return map[string]float64{"local_error": localSum / traced, "order_error": orderSum / traced}, nil
}

// errorsOn scores image i. The local error is NaN if it has no points.
func (m *Mapper) errorsOn(d data.Dataset, i int) (local, order float64, err error) {
	img, err := d.Image(i)
	if err != nil {
		return 0, 0, err
	}
	points, err := tracingOf(img, d.Label(i))
	if err != nil {
		return 0, 0, err
	}
	field, err := m.MapArrays(img, orientation.Angles)
	if err != nil {
		return 0, 0, err
	}
	var z complex128
	var length, alone float64
	for _, p := range points {
		x, y := int(math.Round(float64(p.X))), int(math.Round(float64(p.Y)))
		if x < 0 || y < 0 || x >= img.Width || y >= img.Height {
			continue
		}
		angle, weight := img.PixelSize.Angle(float64(p.Angle)), float64(cmp.Or(p.Length, 1))
		z, length = z+cmplx.Rect(weight, angle*math.Pi/90), length+weight
		if !p.Crossing {
			local, alone = local+weight*data.AngleError(angle, float64(field.Angle[y*img.Width+x])), alone+weight
		}
	}
	summary, err := field.Summarise(orientation.Region{})
	if math.IsNaN(summary.Order) {
		summary.Order = 0
	}
	return local / alone, math.Abs(summary.Order - cmplx.Abs(z)/length), err
}

// tracingOf returns an image's traced points.
func tracingOf(img *data.Image, label data.Label) ([]data.Point, error) {
	if label.Tracing == nil {
		return nil, fmt.Errorf("%s needs a tracing of each image, in a CSV of its name with x, y and angle_deg, "+
			"and takes no flip, shift or rotate", FieldName)
	}
	points, err := label.Tracing.Trace()
	for _, p := range points {
		margin := 1 + p.Width
		if p.X < -margin || p.Y < -margin || p.X > float32(img.Width)+margin || p.Y > float32(img.Height)+margin {
			return nil, fmt.Errorf("the traced point (%g, %g) lies outside the image, which is %dx%d pixels",
				p.X, p.Y, img.Width, img.Height)
		}
	}
	return points, err
}
