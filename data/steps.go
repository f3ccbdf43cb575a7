package data

import "github.com/striate/striate/internal/tiff"

// Steps gives the distance between slices and the time between frames, as an ImageJ or OME file has them.
// Each is 0 if it is not known.
func (s *Stack) Steps() (microns, seconds float64) {
	if file, is := s.pages.(*tiff.File); is {
		return file.Steps().Microns, file.Steps().Seconds
	}
	return 0, 0
}
