package data

import (
	"math"
	"math/rand/v2"
	"slices"
)

// SaltAndPepper returns d with each pixel turned black or white, with
// probability p/2 each.
func SaltAndPepper(d Dataset, p float64, seed uint64) Dataset {
	return speckled{d, func(*rand.Rand) float64 { return p }, seed}
}

// SomeSaltAndPepper gives each image its own share, as the bars in [Mixed] get:
// none three times in ten, and otherwise up to 0.14.
func SomeSaltAndPepper(d Dataset, seed uint64) Dataset { return speckled{d, someNoise, seed} }

func someNoise(r *rand.Rand) float64 { return max(0, uniform(r, -0.06, 0.14)) }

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
	speckle(&img, s.share(r), r)
	return &img, nil
}

func speckle(img *Image, p float64, r *rand.Rand) {
	n := img.Width * img.Height
	if !(p > 0) {
		return
	}
	// The gaps between hits are geometric.
	gap := func() int { return int(min(r.ExpFloat64()/-math.Log1p(-min(p, 1)), float64(n))) }
	for i := gap(); i < n; i += 1 + gap() {
		v := uint8(255 * r.IntN(2))
		for c := range img.Channels {
			img.Pix[c*n+i] = v
		}
	}
}
