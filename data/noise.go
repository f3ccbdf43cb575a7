package data

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/internal/stimuli"
)

// SaltAndPepper returns d with each pixel turned black or white, with
// probability p/2 each. In a deep image those are the ends of its own range.
func SaltAndPepper(d Dataset, p float64, seed uint64) Dataset {
	return speckled{d, func(*rand.Rand) float64 { return p }, seed}
}

// SomeSaltAndPepper gives each image its own share, as the bars in [Mixed] get:
// none three times in ten, and otherwise up to 0.14.
func SomeSaltAndPepper(d Dataset, seed uint64) Dataset { return speckled{d, stimuli.SomeNoise, seed} }

type speckled struct {
	Dataset
	share func(*rand.Rand) float64
	seed  uint64
}

func (s speckled) Image(i int) (*Image, error) {
	clean, err := s.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	r := Random(s.seed, "salt and pepper", i)
	share := s.share(r)
	var img *Image
	if clean.Deep() {
		img = speckleDeep(clean, share, r)
	} else {
		m := &stimuli.Image{Width: clean.Width, Height: clean.Height, Channels: clean.Channels}
		m.Pix = slices.Clone(clean.Stretched().Pix)
		stimuli.Speckle(m, share, r)
		img = fromStimulus(m)
	}
	img.PixelSize, img.Position = clean.PixelSize, clean.Position
	return img, nil
}

func speckleDeep(clean *Image, share float64, r *rand.Rand) *Image {
	const untouched = 128
	n := clean.Width * clean.Height
	hits := &stimuli.Image{Width: n, Height: 1, Channels: 1, Pix: slices.Repeat([]uint8{untouched}, n)}
	stimuli.Speckle(hits, share, r)
	stored := values(clean)
	scale := clean.Scale()
	for i, v := range stored {
		switch hit := hits.Pix[i%n]; {
		case math.IsNaN(float64(v)):
		case hit < untouched:
			stored[i] = float32(scale.Black)
		case hit > untouched:
			stored[i] = float32(scale.White)
		}
	}
	return FromFloats(clean.Width, clean.Height, clean.Channels, stored)
}
