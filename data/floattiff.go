package data

import (
	"errors"
	"io"

	"github.com/striate/striate/internal/raster"
	"github.com/striate/striate/internal/tiff"
)

// WriteTIFF writes a grey image and its pixel size as a 32-bit float TIFF that
// Fiji, Pillow and tifffile open. The values are those of [Image.Row], NaN included.
// Software, unless it is empty, names the program that made the file.
func (m *Image) WriteTIFF(w io.Writer, software string) error {
	if m.Channels != 1 {
		return errors.New("only a grey image can be written as a float TIFF")
	}
	row := func(dst []float32, y int) { m.Row(dst, 0, y, 0) }
	return tiff.WriteFloat(w, m.Width, m.Height, raster.PixelSize(m.PixelSize), software, row)
}
