package avs

import (
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
)

// OnOff returns the on-off cells where they do not adapt. Their threshold is 0 until one is chosen.
func (m *Paper) OnOff() layers.OnOff {
	return layers.OnOff{Threshold: max(m.Settings.Threshold, 0), Levels: m.Settings.Levels}
}

var scanners = sync.Pool{New: func() any { return new(retina.Scanner) }}

// mended returns the image in 8 bits, and despeckled if the model does that. It holds until the scanner's next use.
func (m *Paper) mended(scanner *retina.Scanner, img *data.Image) (*data.Image, error) {
	img = eightBits(img)
	if err := retina.Check(img); err != nil || !m.Settings.Despeckle {
		return img, err
	}
	return scanner.Desalt(img), nil
}

// adapted returns a mended image at the scale at which the on-off cells take it, and their thresholds.
func (m *Paper) adapted(scanner *retina.Scanner, img *data.Image) (*data.Image, retina.Thresholds) {
	if m.Settings.Adapt && retina.Shaded(img) {
		return scanner.Focus(img)
	}
	return img, retina.Fixed(uint8(m.OnOff().Threshold))
}

// Encode counts the distinct windows in each channel: [3, Levels*256].
func (m *Paper) Encode(img *data.Image, f *graph.Features) error {
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	img, err := m.mended(scanner, img)
	if err != nil {
		return err
	}
	img, thresholds := m.adapted(scanner, img)
	counts := scanner.Counts(m.Settings.Levels * layers.Codes)
	f.Blank = true
	for c := range channels {
		if c < img.Channels {
			clear(counts)
			scanner.Count(counts, retina.Channel(img, c), thresholds, m.Settings.Levels, !m.Settings.Silence)
		}
		out := f.GrowFloats(len(counts))
		for i, n := range counts {
			if n > 0 {
				out[i] = float32(n)
				f.Blank = f.Blank && !hasContrast(i%layers.Codes)
			}
		}
	}
	return nil
}

// hasContrast is [layers.Contrast] for a window's code.
func hasContrast(code int) bool {
	const allUnlike, allAlike = 0, layers.Codes - 1
	return code != allUnlike && code != allAlike
}
