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
	cells     = retina.Grid * retina.Grid
	cellFacts = 2 // see describeCells
	facts     = 7 // about a scale: see describe
	// mostWindows is the most that a scale's counts are scaled down to, so
	// that large images look like those of training.
	mostWindows = 1 << 15
)

// bankInputs are a batch's features, in the order in which Encode writes them.
// The L scales are the views and then the pyramid's levels, finest first.
type bankInputs struct {
	codes      *G.Node // bytes: for each view and threshold but 0, a square plane with the view at its centre
	asymmetric *G.Node // [N, 2]: 0 where the image's symmetry makes A or B exactly 0
	cells      *G.Node // [N, cells, cellFacts]
	counts     *G.Node // [N, L, thresholds, 256]
	facts      *G.Node // [N, L, facts]
	present    *G.Node // [N, L]
}

func (m *Bank) inputs(p *graph.Pass) (in bankInputs) {
	n, counts := p.Shape.Batch, (1+len(m.Settings.Thresholds))*layers.Codes
	in.codes = p.Bytes("codes", m.viewBytes())
	in.asymmetric = p.Floats("asymmetric", 2)
	in.cells = p.Floats("cells", cells, cellFacts)
	scales := p.Tail("scales", counts+facts)
	length := scales.Shape()[1]
	in.counts = op.Reshape(op.Columns(scales, 0, counts), n, length, -1, layers.Codes)
	in.facts = op.Columns(scales, counts, counts+facts)
	in.present = op.Reshape(op.Columns(in.facts, 0, 1), n, length)
	return in
}

// blocks is the side of a cell, in pixels, in each plane of codes.
func (s BankSettings) blocks() (blocks []int) {
	for v := range retina.Views {
		blocks = append(blocks, slices.Repeat([]int{1 << (retina.Views - 1 - v)}, len(s.Thresholds))...)
	}
	return blocks
}

func (m *Bank) viewBytes() int {
	return len(m.Settings.Thresholds) * cells * (1<<(2*retina.Views) - 1) / 3
}

// Encode implements [graph.Model].
func (m *Bank) Encode(img *data.Image, f *graph.Features) error {
	img = eightBits(img)
	if err := retina.Check(img); err != nil {
		return err
	}
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	levels, views := scanner.Pyramid(scanner.Despeckle(img))
	scales := append(views[:], levels...)
	contrasts, strongest := make([]retina.Contrast, len(scales)), 0.0
	for i, l := range scales {
		if l.Windowed() {
			contrasts[i] = scanner.Contrast(l)
			strongest = max(strongest, energy(contrasts[i], l))
		}
	}

	planes, banks := f.GrowBytes(m.viewBytes()), 1+len(m.Settings.Thresholds)
	width := banks*layers.Codes + facts
	floats := f.GrowFloats(2 + cells*cellFacts + len(scales)*width)
	describeCells(floats[2:], views[retina.Views-1].Image)
	counts, thresholds := scanner.Counts(banks*layers.Codes), make([]uint8, banks)
	for i, l := range scales {
		var keep func(t, y int, codes []uint8)
		if i < retina.Views {
			side := retina.Grid << (retina.Views - 1 - i)
			centred := planes[(side-l.Height)/2*side+(side-l.Width)/2+1:]
			planes = planes[(banks-1)*side*side:]
			keep = func(t, y int, codes []uint8) {
				if t > 0 {
					copy(centred[((t-1)*side+y)*side:], codes)
				}
			}
		}
		if !l.Windowed() {
			continue
		}
		for t, percent := range m.Settings.Thresholds {
			thresholds[1+t] = contrasts[i].Threshold(percent)
		}
		clear(counts)
		scanner.CountBank(counts, l, thresholds, keep)
		out := floats[2+cells*cellFacts+i*width:][:width]
		describe(out[len(counts):], i, contrasts[i], energy(contrasts[i], l)/max(strongest, 1e-9), thin(out, counts))
		if i == retina.Views {
			floats[0], floats[1] = asymmetric(counts, 1), asymmetric(counts, 2)
			f.Blank = floats[0]+floats[1] == 0
		}
	}
	return nil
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

// describeCells writes, for each cell that the coarsest view covers, how deep
// inside the picture it lies, and how far its colour is from the median colour.
// The second stands in for the paper's brightness input, and survives inversion.
func describeCells(out []float32, view *data.Image) {
	var distance [cells]int
	n, furthest := view.Width*view.Height, 1
	for c := 0; n > 0 && c < view.Channels; c++ {
		median := twiceMedian(view.Plane(c))
		for i, v := range view.Plane(c) {
			distance[i] = max(distance[i], 2*int(v)-median, median-2*int(v))
			furthest = max(furthest, distance[i])
		}
	}
	for y := range view.Height {
		row := out[((retina.Grid-view.Height)/2+y)*retina.Grid*cellFacts+(retina.Grid-view.Width)/2*cellFacts:]
		for x := range view.Width {
			row[x*cellFacts] = float32(1+min(x, y, view.Width-1-x, view.Height-1-y, 3)) / 4
			row[x*cellFacts+1] = 2 * float32(distance[y*view.Width+x]) / float32(furthest)
		}
	}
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
