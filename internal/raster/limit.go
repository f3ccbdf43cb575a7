package raster

import (
	"errors"
	"fmt"
)

// ErrTruncated says that a file ends before its picture does.
var ErrTruncated = errors.New("the file is truncated")

// CheckSize refuses a picture that is empty or has more than maxPixels.
func CheckSize(width, height int, maxPixels int64) error {
	if width <= 0 || height <= 0 {
		return fmt.Errorf("damaged header: a size of %dx%d pixels", width, height)
	}
	if int64(width) > maxPixels/int64(height) {
		return fmt.Errorf("%dx%d pixels is past the limit of %g megapixels", width, height, float64(maxPixels)/1e6)
	}
	return nil
}

// CheckRoom refuses a picture that size bytes cannot hold, in a format that
// packs at most density pixels into a byte.
func CheckRoom(width, height int, size int64, density float64) error {
	if float64(width)*float64(height) > float64(size+1)*density {
		return fmt.Errorf("%w: %d bytes cannot hold %dx%d pixels", ErrTruncated, size, width, height)
	}
	return nil
}
