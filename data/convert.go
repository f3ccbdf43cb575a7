package data

import (
	"slices"

	"github.com/striate/striate/internal/parallel"
)

// Stretched returns the image in 8 bits, for models and figures that need them.
//
// A deep image's own range, less any hot pixels or specks, fills 0 to 255. An 8-bit image keeps its
// levels. Invalid pixels are filled from those around, with as much noise, so that they have no edge.
// The work is done once, and the pixels are shared between calls.
func (m *Image) Stretched() *Image {
	if m == nil || m.stored == nil {
		return m
	}
	out := *m
	out.Pix, out.stored = m.levels(), nil
	return &out
}

// levels returns the pixels of [Image.Stretched].
func (m *Image) levels() []uint8 {
	s := m.stored
	if s == nil {
		return m.Pix
	}
	s.stretch.Do(func() { s.stretched = s.Quantise(s.Span()).Pix })
	return s.stretched
}

// Mended returns a deep grey image with its sensor's faulty columns and rows taken from their neighbours.
// Such a line is one pixel wide, starts at an edge, and spills no light into the noisy ground beside it.
// An image that has none is returned as it is.
func (m *Image) Mended() *Image {
	if m == nil {
		return nil
	}
	if mended, faulty := m.planes().Mended(); faulty {
		return m.with(mended)
	}
	return m
}

// A Scale is the stored values that become levels 0 and 255 in every image alike, so that
// brightness can be compared. The zero Scale stretches each image by itself.
type Scale struct {
	Black float64 `json:"black"`
	White float64 `json:"white"`
}

// Scale is the scale by which [Image.Stretched] takes the image to 8 bits.
func (m *Image) Scale() Scale {
	black, white := m.planes().Span()
	return Scale{black, white}
}

// Scaled is [Image.Stretched] with a given scale, beyond which values are clipped.
// An 8-bit image keeps its levels.
func (m *Image) Scaled(s Scale) *Image {
	if m == nil || !m.Deep() || s.Black == s.White {
		return m.Stretched()
	}
	return m.with(m.stored.Quantise(s.Black, s.White))
}

// ScaleOf returns a scale that holds the ranges of all but the darkest and brightest 1% of a
// dataset's deep images, judged by a sample of 256. It is zero if the sample has none.
func ScaleOf(d Dataset) (Scale, error) {
	d = Sample(d, 256)
	spans := make([]*Scale, d.Len())
	err := parallel.Try(d.Len(), func(i int) error {
		img, err := d.Image(i)
		if err == nil && img.Deep() {
			black, white := img.stored.Range()
			spans[i] = &Scale{black, white}
		}
		return err
	})
	var blacks, whites []float64
	for _, s := range spans {
		if s != nil && s.Black <= s.White { // A flat image has a brightness too.
			blacks, whites = append(blacks, s.Black), append(whites, s.White)
		}
	}
	if err != nil || blacks == nil {
		return Scale{}, err
	}
	slices.Sort(blacks)
	slices.Sort(whites)
	outliers := len(blacks) / 100
	return Scale{blacks[outliers], whites[len(whites)-1-outliers]}, nil
}
