// Package orientation holds maps of local orientation, and the statistics that
// describe them. Angles are as in package data.
package orientation

import "github.com/striate/striate/data"

// A Map gives the orientation of the structure in an image.
type Map struct {
	Width, Height int
	Image         *data.Image // that was mapped
	Cells         Cells       // from which the statistics come

	// The arrays are [Height, Width], or nil if they were not asked for. They are NaN at invalid pixels.

	Angle      []float32 // degrees in [0, 180), in the specimen; NaN on flat ground
	Confidence []float32 // the chance that the pixel is on structure, and its angle is right within 10 degrees
	Coherency  []float32 // the structure tensor's: from 0, for no preferred direction, to 1, for only one
	Energy     []float32 // the structure tensor's: the mean squared slope, in the image's own units a pixel
}

// Arrays name some of a [Map]'s arrays. They may be joined with |.
type Arrays int

// The arrays that are computed together.
const (
	Angles Arrays = 1 << iota // and the confidence
	Tensor                    // coherency and energy
)

// Signed gives an angle in (-90, 90], as OrientationJ does.
func Signed(degrees float64) float64 {
	if degrees > 90 {
		return degrees - 180
	}
	return degrees
}
