package data

import (
	"io"

	"github.com/striate/striate/internal/tiff"
)

// WriteFloatTIFF writes pix, row by row, as a 32-bit float TIFF that Fiji,
// Pillow and tifffile open. Values are kept exactly, NaN included.
func WriteFloatTIFF(w io.Writer, width, height int, pix []float32) error {
	return tiff.WriteFloat(w, width, height, pix)
}
