package data

import (
	"image"

	"github.com/striate/striate/internal/raster"
)

// FromImage converts any picture to an [Image], and returns an Image as it is.
//
// A picture without colour has one channel. Transparency is filled with black,
// white or grey, whichever shows the object. Samples of more than 8 bits are
// stretched so that their range, less any hot pixels, fills 0 to 255.
func FromImage(src image.Image) *Image {
	if m, ok := src.(*Image); ok {
		return m
	}
	planes, _ := raster.From(src).Flatten(0) // Only picking a channel can fail.
	return (*Image)(&planes)
}
