package data

import (
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/internal/stimuli"
)

// SaltAndPepper returns d with each pixel turned black or white, with
// probability p/2 each.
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
	img := *clean
	img.Pix = slices.Clone(clean.Pix)
	r := Random(s.seed, "salt and pepper", i)
	stimuli.Speckle(&stimuli.Image{Width: img.Width, Height: img.Height, Channels: img.Channels, Pix: img.Pix}, s.share(r), r)
	return &img, nil
}
