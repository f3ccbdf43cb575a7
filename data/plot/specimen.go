package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/striate/striate/data"
)

// A brightness is an image's grey levels, stretched for display.
type brightness struct {
	levels  []uint8
	invalid []bool       // nil if every pixel is valid
	shown   [256]float32 // from 0 to 1
}

// newBrightness stretches linearly, from the darkest pixels to the brightest.
func newBrightness(img *data.Image) *brightness {
	const (
		clipped   = 0.002 // the share of the pixels at each end
		leastSpan = 32    // levels, so that blank ground is not made into noise
	)
	b := &brightness{invalid: invalidPixels(img)}
	img = img.Stretched()
	b.levels = img.Plane(0)
	if img.Channels == 3 {
		red, green, blue := img.Plane(0), img.Plane(1), img.Plane(2)
		b.levels = make([]uint8, len(red))
		for i := range red {
			b.levels[i] = uint8((int(red[i]) + int(green[i]) + int(blue[i])) / 3) // as the map takes it
		}
	}
	var counts [256]int
	for _, level := range b.levels {
		counts[level]++
	}
	black, white, spare := 0, 255, int(clipped*float64(len(b.levels)))
	for below := counts[black]; below <= spare && black < white; below += counts[black] {
		black++
	}
	for above := counts[white]; above <= spare && white > black; above += counts[white] {
		white--
	}
	span := max(white-black, leastSpan)
	black -= (span - (white - black)) * black / (255 - (white - black) + 1) // A narrow range keeps its place.
	for level := range b.shown {
		b.shown[level] = max(0, min(float32(level-black)/float32(span), 1))
	}
	return b
}

// invalidPixels marks those that are drawn black, in place of what stretching fills them with.
func invalidPixels(img *data.Image) (invalid []bool) {
	row := make([]float32, img.Width)
	for y := range img.Height {
		img.Row(row, 0, y, 0)
		for x, v := range row {
			if v == v {
				continue
			} else if invalid == nil {
				invalid = make([]bool, img.Width*img.Height)
			}
			invalid[y*img.Width+x] = true
		}
	}
	return invalid
}

func (b *brightness) at(i int) float32 {
	if b.invalid != nil && b.invalid[i] {
		return 0
	}
	return b.shown[b.levels[i]]
}

// grey is the image's brightness times a gain, at a zoom. Each pixel is the mean of those that it covers.
func (o Orientations) grey(zoom float64, gain float32) *image.RGBA {
	b, from := newBrightness(o.Image), o.Image.Bounds().Size()
	width, height := int(math.Ceil(zoom*float64(from.X)-1e-6)), int(math.Ceil(zoom*float64(from.Y)-1e-6))
	return paint(width, height, func(i int) color.RGBA {
		x, y := i%width, i/width
		left, top := x*from.X/width, y*from.Y/height
		right, bottom := max((x+1)*from.X/width, left+1), max((y+1)*from.Y/height, top+1)
		var sum float32
		for v := top; v < bottom; v++ {
			for u := left; u < right; u++ {
				sum += b.at(v*from.X + u)
			}
		}
		level := uint8(255*gain*sum/float32((right-left)*(bottom-top)) + 0.5)
		return color.RGBA{level, level, level, 255}
	})
}

// Preview is the image in the brightness that [Orientations.Colours] gives it, shrunk to at most 320 pixels a side.
func (o Orientations) Preview() image.Image {
	return o.grey(min(1, 320/float64(max(o.Image.Width, o.Image.Height))), 1)
}

// NoScaleBar is the [Orientations.ScaleBar] that draws none.
const NoScaleBar = -1

// drawScaleBar draws the bar at the bottom right of a picture of the image, unless it does not fit.
func (o Orientations) drawScaleBar(out *image.RGBA, zoom float64) {
	size, length := o.Image.PixelSize, o.ScaleBar
	if size.Unit == "" || !(size.X > 0) || length < 0 {
		return
	}
	if length == 0 {
		length = roundBelow(size.X * float64(o.Image.Width) / 4)
	}
	name := label(length, 6) + " " + size.Unit
	if size.Unit == "µm" && length < 1 {
		name = label(length*1000, 6) + " nm"
	} else if size.Unit == "µm" && length >= 1000 {
		name = label(length/1000, 6) + " mm"
	}

	// A point is a pixel here. Text of a 28th of the side is 7 points high in a panel 7 cm wide.
	em := vg.Length(max(10, min(out.Rect.Dx(), 2*out.Rect.Dy())/28))
	text, bar := Text(em), vg.Length(math.Round(length/size.X*zoom))
	text.Color = color.White
	pad := vg.Length(int(em / 3))
	width, height := vg.Length(int(max(bar, text.Width(name))))+2*pad, em+4*pad
	if bar < 1 || width+pad > vg.Length(out.Rect.Dx()) || 4*height > vg.Length(out.Rect.Dy()) {
		return
	}
	panel := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(72), vgimg.UseBackgroundColor(color.RGBA{A: 170}))
	c, left := vgdraw.New(panel), vg.Length(int((width-bar)/2))
	c.FillText(text, vg.Point{X: width / 2, Y: 3*pad + em/2}, name)
	c.SetColor(color.White)
	c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: pad}, Max: vg.Point{X: left + bar, Y: 2 * pad}}.Path())
	corner := out.Rect.Max.Sub(image.Pt(int(pad), int(pad)))
	place := image.Rectangle{Min: corner.Sub(panel.Image().Bounds().Size()), Max: corner}
	draw.Draw(out, place, panel.Image(), image.Point{}, draw.Over)
}

// roundBelow is the greatest of 1, 2 or 5 times a power of ten that is at most x.
func roundBelow(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{5, 2} {
		if factor*power <= x {
			return factor * power
		}
	}
	return power
}
