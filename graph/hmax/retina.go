package hmax

import (
	"fmt"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
)

const (
	mostAspect = 8    // of a scaled image, which is squeezed past it
	mostSide   = 2048 // of an image that is not scaled
)

// luma weighs red, green and blue, in 256ths.
var luma = [3]int{77, 150, 29}

// leastSide is the side of the smallest image whose first band holds every prototype, and whose last is not empty.
func (s Settings) leastSide() int {
	return max((slices.Max(s.Sides)+1)*layers.BandStride(0), 2*layers.BandStride(layers.GaborSizes/2-1))
}

// retina applies the model's input first, for those who call its methods directly.
func (m *Model) retina(img *data.Image) (pix []float32, width int, err error) {
	if img, err = m.input.Apply(img); err != nil {
		return nil, 0, err
	}
	return m.Settings.retina(img)
}

// retina returns the image as S1 sees it: grey, from 0 to 1, and scaled.
func (s Settings) retina(img *data.Image) (pix []float32, width int, err error) {
	width, height, least := img.Width, img.Height, s.leastSide()
	switch {
	case width < 1 || height < 1:
		return nil, 0, fmt.Errorf("the image is %dx%d, which is empty", width, height)
	case s.Height > 0:
		width, height = max(least, min((2*width*s.Height+height)/(2*height), mostAspect*s.Height)), s.Height
	case min(width, height) < least || max(width, height) > mostSide:
		return nil, 0, fmt.Errorf("the image is %dx%d, but with height=0 it is not scaled, "+
			"and its sides must be from %d, which holds the largest prototype, to %d", width, height, least, mostSide)
	}
	grey, green, blue := data.NewImage(img.Width, img.Height, 1), img.Plane(1), img.Plane(2)
	for i, red := range img.Plane(0) {
		grey.Pix[i] = uint8((luma[0]*int(red) + luma[1]*int(green[i]) + luma[2]*int(blue[i]) + 128) >> 8)
	}
	if low, high := kernel.Span(grey.Pix); low == high {
		clear(grey.Pix) // any other level would leave S1 its rounding errors to respond to
	}
	pix = data.ResizeFloats(grey, width, height)
	vek32.MulNumber_Inplace(pix, 1.0/255)
	return pix, width, nil
}
