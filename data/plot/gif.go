package plot

import (
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"io"
	"slices"

	"github.com/striate/striate/internal/output"
)

// WriteGIF writes the figure's Frames as an animation, which rests on the last and starts again.
func (f *Figure) WriteGIF(w io.Writer) (err error) {
	defer caught(&err)
	if len(f.Frames) == 0 {
		return errors.New("plot: the figure is not animated")
	}
	colours := slices.Clone(palette.WebSafe)
	for n := 256 - len(colours); len(colours) < 256; {
		colours = append(colours, color.Gray{uint8(255 * (256 - len(colours)) / (n + 1))})
	}
	var film gif.GIF
	nearest := map[color.Color]uint8{}
	for _, frame := range f.Frames {
		box := frame.Bounds()
		out := image.NewPaletted(box, colours)
		for i := range out.Pix {
			c := frame.At(box.Min.X+i%box.Dx(), box.Min.Y+i/box.Dx())
			index, known := nearest[c]
			if !known {
				index = uint8(out.Palette.Index(c))
				nearest[c] = index
			}
			out.Pix[i] = index
		}
		film.Image, film.Delay = append(film.Image, out), append(film.Delay, 25)
	}
	film.Delay[len(film.Delay)-1] = 200
	return output.WriteGIF(w, &film)
}

// Formats returns the still formats given, such as "png", and "gif" if the figure is animated.
func (f *Figure) Formats(still ...string) []string {
	if len(f.Frames) > 0 {
		return append(slices.Clone(still), "gif")
	}
	return still
}
