package orientation

import (
	"cmp"
	"fmt"
	"image"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/region"
)

// A Region is the part of an image to measure. Its zero value is all of it.
type Region struct {
	Rect   image.Rectangle // if not empty, only these pixels
	Mask   *data.Image     // if not nil, only where it is not 0
	Pixels region.Pixels   // if not nil, only these
}

// Check reports a region that does not fit an image of the given size.
func (r Region) Check(width, height int) error {
	if mask := r.Mask; mask != nil && (mask.Width != width || mask.Height != height) {
		return fmt.Errorf("the mask is %dx%d pixels, but the image is %dx%d", mask.Width, mask.Height, width, height)
	}
	for _, box := range []image.Rectangle{r.Rect, r.Pixels.Bounds()} {
		if box != (image.Rectangle{}) && (box.Empty() || !box.In(image.Rect(0, 0, width, height))) {
			return fmt.Errorf("the rectangle of %dx%d at %d,%d does not lie inside the image, which is %dx%d",
				box.Dx(), box.Dy(), box.Min.X, box.Min.Y, width, height)
		}
	}
	return nil
}

func (r Region) pixels(img *data.Image) region.Pixels {
	pixels := r.Pixels
	if pixels == nil {
		pixels = region.Rectangle(cmp.Or(r.Rect, img.Bounds()))
	} else if !r.Rect.Empty() {
		pixels = pixels.Intersect(region.Rectangle(r.Rect))
	}
	if r.Mask != nil {
		pixels = pixels.Intersect(region.NonZero(r.Mask))
	}
	return pixels
}
