package data

import (
	"math"
	"math/rand/v2"
	"slices"
)

// SaltAndPepper returns d with each pixel turned black or white, with
// probability p/2 each.
func SaltAndPepper(d Dataset, p float64, seed uint64) Dataset { return speckled{d, p, seed} }

type speckled struct {
	Dataset
	p    float64
	seed uint64
}

func (s speckled) Image(i int) (*Image, error) {
	clean, err := s.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	img := *clean
	img.Pix = slices.Clone(clean.Pix)
	speckle(&img, s.p, random(s.seed, "salt and pepper", i))
	return &img, nil
}

func speckle(img *Image, p float64, r *rand.Rand) {
	n := img.Width * img.Height
	// The gaps between hits are geometric.
	gap := func() int { return int(min(r.ExpFloat64()/-math.Log1p(-p), float64(n))) }
	for i := gap(); p > 0 && i < n; i += 1 + gap() {
		v := uint8(255 * r.IntN(2))
		for c := range img.Channels {
			img.Pix[c*n+i] = v
		}
	}
}
