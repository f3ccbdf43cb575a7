package lissom

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	xdraw "golang.org/x/image/draw"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
)

// An Input makes what a model is shown: unlabelled grey images of its retinas,
// left beside right. The model's settings give it.
type Input struct {
	shared Shared
	retina int  // receptors a side
	lgn    bool // one lies behind the retina
	// Spots are exp(-u²/length² - v²/width²), centred in a square of side spread.
	spots                 int
	length, width, spread float64
	dark                  float64 // their share that is darker than the ground
}

// Spots generates n images of Gaussian spots at random places and angles. Where
// spots overlap, the stronger shows.
func (in Input) Spots(n int, seed uint64) data.Dataset {
	const faint = 6.3 // the exponent past which a pixel rounds to black
	ground := uint8(0)
	if in.dark > 0 {
		ground = 128
	}
	return stimuli{in, "spots", n, in.spots, seed, ground, func(r *rand.Rand, retina *image.Gray) {
		middle := float64(in.retina-1) / 2
		cx, cy := middle+in.spread*(r.Float64()-0.5), middle+in.spread*(r.Float64()-0.5)
		sin, cos := math.Sincos(math.Pi * r.Float64())
		ux, uy, vx, vy := cos/in.length, -sin/in.length, sin/in.width, cos/in.width
		across := math.Sqrt(faint) * math.Hypot(in.length*cos, in.width*sin)
		down := math.Sqrt(faint) * math.Hypot(in.length*sin, in.width*cos)
		peak := float64(255-ground) * in.shared.Contrast
		if r.Float64() < in.dark {
			peak = -peak
		}
		for y := max(0, int(cy-down)); y <= min(in.retina-1, int(cy+down)); y++ {
			row := retina.Pix[y*retina.Stride:]
			for x := max(0, int(cx-across)); x <= min(in.retina-1, int(cx+across)); x++ {
				dx, dy := float64(x)-cx, float64(y)-cy
				if u, v := dx*ux+dy*uy, dx*vx+dy*vy; u*u+v*v < faint {
					if step := peak * math.Exp(-u*u-v*v); math.Abs(step) > math.Abs(float64(row[x])-float64(ground)) {
						row[x] = uint8(float64(ground) + step + 0.5)
					}
				}
			}
		}
	}}
}

// MaxPhotos is the most that [Input.Patches] cuts from. Of more, it takes a sample.
const MaxPhotos = 500

// Patches cuts n images, at random places and angles, from the central squares of
// photos that are scaled to three retinas a side, or 160 receptors if that is more.
// Brightness alone would saturate a model that has no LGN, so it is given the
// photos' contours: the response of GCAL's ON cells, from black at 0.2 to white at 0.4.
func (in Input) Patches(photos data.Dataset, n int, seed uint64) (data.Dataset, error) {
	if photos.Len() == 0 {
		return nil, errors.New("there are no photos to cut patches from")
	}
	side := max(160, 3*in.retina)
	photos = data.Sample(photos, min(MaxPhotos, 1+(1<<28)/(side*side)))
	scenes, lgn := make([]*image.Gray, photos.Len()), newLGN(side)
	err := parallel.Try(len(scenes), func(i int) error {
		photo, err := photos.Image(i)
		if err != nil {
			return err
		}
		scene := square(photo, lgn.Retina)
		if !in.lgn {
			light, seen := make([]float32, len(scene.Pix)), make([]float32, 2*side*side)
			brightness(light, scene.Pix)
			lgn.Respond(seen, light)
			scene = image.NewGray(image.Rect(0, 0, side, side))
			for j := range scene.Pix {
				scene.Pix[j] = uint8(255 * max(0, min((seen[j]-0.2)/0.2, 1)))
			}
		}
		for j, v := range scene.Pix {
			scene.Pix[j] = uint8(float64(v)*in.shared.Contrast + 0.5)
		}
		scenes[i] = scene
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stimuli{in, "patches", n, 1, seed, 0, func(r *rand.Rand, retina *image.Gray) {
		scene, half := scenes[r.IntN(len(scenes))], float64(in.retina)/2
		margin := math.Sqrt2*half + 1 // so that a patch at any angle lies inside
		place := func() float64 { return margin + r.Float64()*(float64(scene.Stride)-2*margin) }
		cx, cy := place(), place()
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		for y := range in.retina {
			for x := range in.retina {
				dx, dy := float64(x)-half, float64(y)-half
				retina.Pix[y*retina.Stride+x] = between(scene, cx+dx*cos-dy*sin, cy+dx*sin+dy*cos)
			}
		}
	}}, nil
}

// between interpolates the four pixels round a place.
func between(img *image.Gray, x, y float64) uint8 {
	pix, across, down := img.Pix[int(y)*img.Stride+int(x):], x-math.Floor(x), y-math.Floor(y)
	row := func(pix []uint8) float64 { return (1-across)*float64(pix[0]) + across*float64(pix[1]) }
	return uint8((1-down)*row(pix) + down*row(pix[img.Stride:]) + 0.5)
}

// square returns an image's central square, grey and of the given side.
func square(img *data.Image, side int) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, side, side))
	xdraw.BiLinear.Scale(out, out.Rect, img.Standard(), img.Square(), xdraw.Src, nil)
	return out
}

// brightness takes pixels to the range from 0 to 1.
func brightness(light []float32, pix []uint8) {
	for i := range light {
		light[i] = float32(pix[i]) * (1.0 / 255)
	}
}

type stimuli struct {
	Input
	name     string
	n, parts int // images, and the parts of each that the eyes may share
	seed     uint64
	ground   uint8
	paint    func(r *rand.Rand, retina *image.Gray) // draws a part
}

func (s stimuli) Len() int          { return s.n }
func (s stimuli) Classes() []string { return nil }

func (s stimuli) Label(i int) data.Label {
	return data.Label{Name: fmt.Sprintf("%s-%06d", s.name, i), Class: -1, Angle: math.NaN()}
}

func (s stimuli) Image(i int) (*data.Image, error) {
	img, r := data.NewImage(s.shared.Eyes*s.retina, s.retina, 1), data.Random(s.seed, s.name, i)
	for j := 0; s.ground > 0 && j < len(img.Pix); j++ {
		img.Pix[j] = s.ground
	}
	for range s.parts {
		part := r.Uint64()
		for eye := range s.shared.Eyes {
			if eye > 0 && r.Float64() >= s.shared.Correlation {
				part = r.Uint64()
			}
			s.paint(rand.New(rand.NewPCG(part, part)), &image.Gray{Pix: img.Pix[eye*s.retina:], Stride: img.Width})
		}
	}
	return img, nil
}
