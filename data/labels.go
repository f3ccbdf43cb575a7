package data

import "github.com/striate/striate/internal/raster"

// Labels reads page i as a label image: its stored numbers, whatever colours a look-up table gives them.
func (s *Stack) Labels(i int) (*Image, error) { return s.read(i, (*raster.Raster).Labels) }
