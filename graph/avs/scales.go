package avs

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

const (
	viewSide = retina.Grid << (retina.Views - 1) // the long side of the first view
	facts    = 7                                 // about a scale: see describe
	// mostWindows is the most that a scale's counts are scaled down to, so
	// that large images look like those of training.
	mostWindows = 1 << 15
)

// A pyramid is an image at every scale, in its scanner's memory.
type pyramid struct {
	*retina.Scanner
	levels []retina.Level
	views  [retina.Views]retina.Level
}

// see cleans an image up, and lends its pyramid to look.
func see(img *data.Image, look func(pyramid)) error {
	img = eightBits(img)
	if err := retina.Check(img); err != nil {
		return err
	}
	p := pyramid{Scanner: scanners.Get().(*retina.Scanner)}
	defer scanners.Put(p.Scanner)
	p.levels, p.views = p.Pyramid(p.Despeckle(img))
	look(p)
	return nil
}

// scaleInputs are the counts of on-off codes at L scales: the views, and then the pyramid's levels, finest first.
type scaleInputs struct {
	asymmetric *G.Node // [N, 2]: 0 where the image's symmetry makes A or B exactly 0
	counts     *G.Node // [N, L, thresholds, 256]
	facts      *G.Node // [N, L, facts]
	present    *G.Node // [N, L]
}

// scales takes what encodeScales wrote.
func (s TextureSettings) scales(p *graph.Pass) (in scaleInputs) {
	n, counts := p.Shape.Batch, (1+len(s.Thresholds))*layers.Codes
	in.asymmetric = p.Floats("asymmetric", 2)
	scales := p.Tail("scales", counts+facts)
	length := scales.Shape()[1]
	in.counts = op.Reshape(op.Columns(scales, 0, counts), n, length, -1, layers.Codes)
	in.facts = op.Columns(scales, counts, counts+facts)
	in.present = op.Reshape(op.Columns(in.facts, 0, 1), n, length)
	return in
}

// encodeScales appends the last of an image's floats. If sampled, it counts only as many windows as it needs.
// If keep is not nil, it is given each row of each view's codes, at each threshold but 0.
func (s TextureSettings) encodeScales(
	p pyramid, f *graph.Features, sampled bool, keep func(view, bank, y int, codes []uint8),
) {
	scales := append(p.views[:], p.levels...)
	contrasts, strongest := make([]retina.Contrast, len(scales)), 0.0
	for i, l := range scales {
		if l.Windowed() {
			contrasts[i] = p.Contrast(l)
			strongest = max(strongest, energy(contrasts[i], l))
		}
	}
	banks := 1 + len(s.Thresholds)
	width := banks*layers.Codes + facts
	floats := f.GrowFloats(2 + len(scales)*width)
	counts, thresholds := p.Counts(banks*layers.Codes), make([]uint8, banks)
	for i, l := range scales {
		if !l.Windowed() {
			continue
		}
		for t, percent := range s.Thresholds {
			thresholds[1+t] = contrasts[i].Threshold(percent)
		}
		spacing := 1
		if sampled {
			spacing = contrasts[i].Spacing()
		}
		clear(counts)
		p.CountBank(counts, l, spacing, thresholds, func(t, y int, codes []uint8) {
			if keep != nil && i < retina.Views && t > 0 {
				keep(i, t-1, y, codes)
			}
		})
		out := floats[2+i*width:][:width]
		thinned := thin(out, counts) / float32(spacing)
		describe(out[len(counts):], i, contrasts[i], energy(contrasts[i], l)/max(strongest, 1e-9), thinned)
		if i == retina.Views {
			floats[0], floats[1] = asymmetric(counts, 1), asymmetric(counts, 2)
			f.Blank = floats[0]+floats[1] == 0
		}
	}
}

// energy is the mean squared difference between neighbours, in the image's own grey levels.
func energy(c retina.Contrast, l retina.Level) float64 {
	return float64(c.Squares) / float64(4*c.Windows*l.Gain*l.Gain)
}

// thin copies counts, scaled so that no threshold has more than mostWindows, and returns the factor.
func thin(out []float32, counts []uint32) float32 {
	most := uint32(mostWindows)
	for bank := range slices.Chunk(counts, layers.Codes) {
		var total uint32
		for _, n := range bank {
			total += n
		}
		most = max(most, total)
	}
	factor := mostWindows / float32(most)
	for i, n := range counts {
		out[i] = factor * float32(int32(n))
	}
	return factor
}

// describe writes the facts about scale i, each of the order of 1.
func describe(out []float32, i int, c retina.Contrast, strength float64, thinned float32) {
	windows, sum, squares := float64(c.Windows), float64(c.Sum), float64(c.Squares)
	flag := func(b bool) float64 {
		if b {
			return 1
		}
		return 0
	}
	for j, fact := range [facts]float64{
		1, // the scale exists
		flag(i < retina.Views),
		flag(i == retina.Views),
		math.Log(min(windows*float64(thinned), 4*mostWindows))/2 - 4, // size
		math.Log(strength+0.003) / 2,                                 // against the strongest scale
		math.Log(sum*sum/(4*windows*squares+1)+0.001)/2 + 1,          // share that the edges cover
		sum / (squares + 1),                                          // coarseness of the grey levels
	} {
		out[j] = float32(fact)
	}
}

// asymmetric is 0 if no neuron whatever could find part 1 (A) or 2 (B) in these
// counts, and otherwise 1. Coarser scales sample a symmetric shape unevenly, so
// this is what makes 0, 45, 90 and 135 degrees come out exactly.
func asymmetric(counts []uint32, part int) float32 {
	symmetries := layers.Symmetries()
	for i, n := range counts {
		if n == 0 {
			continue
		}
		balance := 0
		for _, s := range symmetries {
			balance += s.Signs()[part] * int(counts[i&^255|int(s.Move(uint8(i)))])
		}
		if balance != 0 {
			return 1
		}
	}
	return 0
}

// twiceMedian is the sum of the two middle values of an even number.
func twiceMedian(pix []uint8) (sum int) {
	var histogram [256]int16
	for _, v := range pix {
		histogram[v]++
	}
	v, seen := 0, int(histogram[0])
	for _, rank := range [2]int{len(pix) / 2, len(pix)/2 + 1} {
		for seen < rank {
			v++
			seen += int(histogram[v])
		}
		sum += v
	}
	return sum
}
