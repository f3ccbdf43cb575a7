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
		return SizeError{width, height, maxPixels}
	}
	return nil
}

// A SizeError says that a picture has too many pixels.
type SizeError struct {
	Width, Height int
	Limit         int64
}

func (e SizeError) Error() string {
	return fmt.Sprintf("%dx%d pixels is past the limit of %g megapixels", e.Width, e.Height, float64(e.Limit)/1e6)
}

// CheckBytes refuses to hold more than a picture of maxPixels takes as float RGBA.
func CheckBytes(bytes float64, maxPixels int64) error {
	const pixelBytes = 16
	if bytes > pixelBytes*float64(max(maxPixels, 1<<16)) {
		return fmt.Errorf("%.0f MB of samples is past the limit of %g megapixels of %d bytes",
			bytes/1e6, float64(maxPixels)/1e6, pixelBytes)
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
