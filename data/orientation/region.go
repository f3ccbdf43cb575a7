package orientation

import (
	"cmp"
	"fmt"
	"image"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
)

// A Region is the part of an image to measure. Its zero value is all of it.
type Region struct {
	Rect image.Rectangle // if not empty, only these pixels
	Mask *data.Image     // if not nil, only where it is not 0
}

// Check reports a region that does not fit an image of the given size.
func (r Region) Check(width, height int) error {
	if r.Mask != nil && (r.Mask.Width != width || r.Mask.Height != height) {
		return fmt.Errorf("the mask is %dx%d pixels, but the image is %dx%d", r.Mask.Width, r.Mask.Height, width, height)
	}
	if r.Rect != (image.Rectangle{}) && (r.Rect.Empty() || !r.Rect.In(image.Rect(0, 0, width, height))) {
		return fmt.Errorf("the rectangle of %dx%d at %d,%d does not lie inside the image, which is %dx%d",
			r.Rect.Dx(), r.Rect.Dy(), r.Rect.Min.X, r.Rect.Min.Y, width, height)
	}
	return nil
}

func (r Region) bounds(img *data.Image) image.Rectangle { return cmp.Or(r.Rect, img.Bounds()) }

// weights writes 1 for each pixel of row y, from column x, that is in the region, and 0 for the others.
func (r Region) weights(dst, scratch []float32, y, x int) {
	clear(dst)
	part := dst
	if !r.Rect.Empty() {
		if y < r.Rect.Min.Y || y >= r.Rect.Max.Y {
			return
		}
		part, x = dst[r.Rect.Min.X-x:r.Rect.Max.X-x], r.Rect.Min.X
	}
	if r.Mask == nil {
		vek32.Ones_Into(part, len(part))
		return
	}
	for c := range r.Mask.Channels {
		r.Mask.Row(scratch[:len(part)], c, y, x)
		for i, v := range scratch[:len(part)] {
			if v > 0 || v < 0 {
				part[i] = 1
			}
		}
	}
}
