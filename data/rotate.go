package data

import (
	"image"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

// Rotate returns the image turned counter-clockwise. A multiple of 90 degrees
// is exact. Any other angle is interpolated, and cropped to the largest upright
// rectangle of the same shape, since empty corners would be edges of their own.
// It turns the [Image.Specimen], and keeps its depth.
func Rotate(img *Image, degrees float64) *Image {
	img = img.Specimen()
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	w, h := float64(img.Width), float64(img.Height)
	outW, outH, interpolate := w, h, draw.Interpolator(draw.CatmullRom)
	if math.Abs(sin) > math.Abs(cos) {
		outW, outH = h, w
	}
	if math.Mod(degrees, 90) == 0 {
		sin, cos, interpolate = math.Round(sin), math.Round(cos), draw.NearestNeighbor
	}
	fit := min(w/(outW*math.Abs(cos)+outH*math.Abs(sin)), h/(outW*math.Abs(sin)+outH*math.Abs(cos)))
	width, height := max(1, int(outW*fit)), max(1, int(outH*fit))
	if img.Deep() {
		return warpDeep(img, width, height, func(x, y int) (float64, float64) {
			u, v := float64(x)-float64(width-1)/2, float64(y)-float64(height-1)/2
			return (w-1)/2 + u*cos - v*sin, (h-1)/2 + u*sin + v*cos
		})
	}
	out := NewImage(width, height, img.Channels)
	x, y := float64(out.Width)/2, float64(out.Height)/2
	turn := f64.Aff3{cos, sin, x - cos*w/2 - sin*h/2, -sin, cos, y + sin*w/2 - cos*h/2}
	turned := image.NewRGBA(out.Bounds()) // the fast path writes only RGBA
	for c := range img.Channels {
		plane := &image.Gray{Pix: img.Plane(c), Stride: img.Width, Rect: img.Bounds()}
		interpolate.Transform(turned, turn, plane, plane.Rect, draw.Src, nil)
		dst := out.Plane(c)
		for i := range dst {
			dst[i] = turned.Pix[4*i]
		}
	}
	return out
}

// Rotated returns d with each image, and its angle, turned counter-clockwise and otherwise left as it was.
// Quarter turns are exact, and what remains is a [Move]. So the frame keeps its size, and a model that
// resizes its images sees no zoom.
func Rotated(d Dataset, degrees float64) Dataset { return rotated{d, degrees, rotateInFrame} }

// RotatedAndCropped turns by [Rotate]. It is for measuring angles, which whatever filled the corners would sway.
func RotatedAndCropped(d Dataset, degrees float64) Dataset { return rotated{d, degrees, Rotate} }

func rotateInFrame(img *Image, degrees float64) *Image {
	quarters := 90 * math.Round(degrees/90)
	return Move{Degrees: degrees - quarters}.Image(Rotate(img, quarters))
}

type rotated struct {
	Dataset
	degrees float64
	rotate  func(*Image, float64) *Image
}

func (r rotated) Label(i int) Label { return Move{Degrees: r.degrees}.Label(r.Dataset.Label(i)) }

func (r rotated) Image(i int) (*Image, error) {
	img, err := r.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	return r.rotate(img, r.degrees), nil
}
