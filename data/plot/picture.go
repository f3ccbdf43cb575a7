package plot

import (
	"image"
	"math"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data"
)

const (
	caption vg.Length = 11 // the line over a picture
	gap     vg.Length = 2  // round it
	// dots is the pixels a point that a picture keeps, which is 288 an inch.
	dots = 4
)

// Picture shows an image under a caption, with its longer side of the given length in points.
func Picture(title string, img image.Image, side vg.Length) *Figure {
	size := img.Bounds().Size()
	point := side / vg.Length(max(size.X, size.Y, 1))
	width, height := point*vg.Length(size.X), point*vg.Length(size.Y)
	img = resampled(img, float64(point*dots))
	text := Text(tickSize)
	return Drawing(max(width, text.Width(title))+2*gap, height+caption+2*gap, func(c draw.Canvas) {
		c.FillText(text, vg.Point{X: c.Center().X, Y: c.Max.Y - caption/2 - 1}, title)
		c = draw.Crop(c, gap, -gap, gap, -gap-caption)
		half := vg.Point{X: width, Y: height}.Scale(min(c.Size().X/width, c.Size().Y/height) / 2)
		if frame := (vg.Rectangle{Min: c.Center().Sub(half), Max: c.Center().Add(half)}); !img.Bounds().Empty() {
			c.DrawImage(frame, img)
			c.SetLineStyle(draw.LineStyle{Color: rgb(0x999999), Width: 0.3})
			c.Stroke(frame.Path())
		}
	})
}

// resampled shrinks an image by about a factor, or enlarges it by a whole one so
// that viewers, which interpolate, leave its pixels sharp.
func resampled(img image.Image, factor float64) image.Image {
	if planar, ok := img.(*data.Image); ok {
		img = planar.Standard()
	}
	scaler := xdraw.Interpolator(xdraw.BiLinear)
	if factor >= 1 {
		scaler, factor = xdraw.NearestNeighbor, math.Floor(factor)
	}
	from := img.Bounds()
	scaled := func(n int) int { return int(math.Ceil(factor * float64(n))) }
	out := image.NewRGBA(image.Rect(0, 0, scaled(from.Dx()), scaled(from.Dy())))
	scaler.Scale(out, out.Rect, img, from, xdraw.Src, nil)
	return out
}

// Montage shows images in rows of the given length, each under its caption if it has one.
func Montage(columns int, captions []string, images ...image.Image) *Figure {
	pictures := make([]*Figure, len(images))
	for i, img := range images {
		pictures[i] = Picture(nameAt(captions, i), img, 64)
	}
	return Grid(columns, pictures...)
}

func nameAt(names []string, i int) string {
	if i < len(names) {
		return names[i]
	}
	return ""
}

// Heat colours values, given row by row from the top, a pixel each.
func Heat(values []float32, width int, s Scale) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, width, len(values)/max(width, 1)))
	for i := range len(img.Pix) / 4 {
		img.SetRGBA(i%width, i/width, s.Colour(float64(values[i])))
	}
	return img
}
