package avs

import (
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/retina"
)

// The limits and default of a map's window: a Gaussian's standard deviation, in pixels.
const (
	MinWindow     = 0.5
	MaxWindow     = 200
	DefaultWindow = 1
)

// A Mapper maps local orientation with a detector's dendrites: their responses
// over a ladder of thresholds, summed in a Gaussian window. It is safe for
// concurrent use.
type Mapper struct {
	ladders []ladder
	radius  int
	weights []float32 // [2 radius + 1, 4]: the window along one axis, for A, B, energy and a spare
}

// NewMapper returns a mapper for m's present weights.
func NewMapper(m *Bank, window float64) (*Mapper, error) {
	if !(MinWindow <= window && window <= MaxWindow) {
		return nil, fmt.Errorf("window: %v is outside %v to %v pixels", window, MinWindow, MaxWindow)
	}
	all, err := m.ladders()
	// A is measured between nearer neighbours than B, and so varies more from pixel
	// to pixel. A slightly wider window evens that out.
	widths := [4]float64{math.Sqrt(window*window + 0.25), window, math.Sqrt(window*window + 0.125), window}
	radius := max(int(math.Ceil(3*widths[0])), 3) // so that the border's pixels reach some window
	weights := make([]float32, 4*(2*radius+1))
	for lane, sigma := range widths {
		bell := make([]float64, 2*radius+1)
		for i := range bell {
			bell[i] = math.Exp(-math.Pow(float64(i-radius)/sigma, 2) / 2)
		}
		floats.Scale(1/floats.Sum(bell), bell)
		for i, w := range bell {
			weights[4*i+lane] = float32(w)
		}
	}
	return &Mapper{all, radius, weights}, err
}

// Map maps an image, on all cores.
func (m *Mapper) Map(img *data.Image) (*orientation.Map, error) {
	if err := retina.Check(img); err != nil {
		return nil, err
	}
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	level := scanner.Despeckle(img)
	stretch := retina.FullRange(level)
	gain := stretch.Gain
	var maps []*orientation.Map
	var strengths []float64
	for step := 1; step == 1 || min(level.Width, level.Height) >= 24; step *= 2 {
		field, strength := m.level(level, stretch, gain)
		field.Step, maps, strengths = step, append(maps, field), append(strengths, strength)
		level, stretch = halve(level, stretch), retina.Stretch{Gain: 1}
	}
	for _, i := range separate(strengths) {
		maps[0].Coarser = append(maps[0].Coarser, maps[i])
	}
	return maps[0], nil
}

func halve(src *data.Image, stretch retina.Stretch) *data.Image {
	dst := data.NewImage(src.Width/2, src.Height/2, src.Channels)
	parallel.For(src.Channels, func(c int) {
		scanner := scanners.Get().(*retina.Scanner)
		defer scanners.Put(scanner)
		scanner.Resample(retina.Channel(dst, c), retina.Channel(src, c), retina.Scale{Num: 2, Den: 1}, stretch)
	})
	return dst
}

// separate picks the scales that hold a pattern of their own: a maximum of
// strength, beyond a trough, that is not much weaker than what came before.
// One family of fibres has a single hump, and so is measured at one scale.
func separate(strengths []float64) (scales []int) {
	const deep = 2.2 // a trough is this many times lower than the humps on both sides
	last := 0        // the scale of the previous pattern
	for i := 1; i < len(strengths); i++ {
		s, highest := strengths[i], i+1 == len(strengths) || strengths[i] >= strengths[i+1]
		trough := slices.Min(strengths[last:i])
		if highest && deep*trough < min(s, strengths[last]) && 3*s > strengths[last] {
			scales, last = append(scales, i), i
		} else if deep*trough >= strengths[last] && s > strengths[last] { // the same hump, still rising
			last = i
		}
	}
	return scales
}

// level maps one scale, and also returns its strength: the mean of energy times coherency⁴.
func (m *Mapper) level(img *data.Image, stretch retina.Stretch, gain int) (*orientation.Map, float64) {
	n := img.Width * img.Height
	field := &orientation.Map{Width: img.Width, Height: img.Height, Angle: make([]float32, n), Coherency: make([]float32, n), Energy: make([]float32, n)}
	rows := max(128, 8*m.radius)
	sums := make([]float64, (img.Height+rows-1)/rows)
	parallel.For(len(sums), func(i int) { sums[i] = m.band(field, img, i*rows, min((i+1)*rows, img.Height), stretch, gain) })
	var total float64
	for _, sum := range sums {
		total += sum
	}
	return field, total / float64(n)
}

// band fills some rows of the map. Each pixel is four floats on the way: A, B,
// energy and a spare. The rows that a window spans are kept in a ring, already
// summed sideways.
func (m *Mapper) band(field *orientation.Map, img *data.Image, top, bottom int, stretch retina.Stretch, gain int) (strength float64) {
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	const batch = 16 // rows that are smoothed together
	radius, margin, width := m.radius, retina.SmoothMargin(img), img.Width
	across, down := m.amends(width, margin, gain), m.amends(img.Height, margin, gain)
	slots, first := min(2*radius+1, img.Height), max(top-radius, margin)
	padded, sums := make([]float32, 4*(width+2*radius)), make([]float32, 4*width)
	ring, slotWeights := make([]float32, slots*4*width), make([]float32, slots*4)
	var run kernel.Windows
	for y, next := top, first; y < bottom; y++ {
		for ; next <= min(y+radius, img.Height-1-margin); next++ {
			if (next-first)%batch == 0 {
				run = scanner.Smoothed(img, next, min(next+batch, img.Height-margin), stretch)
			}
			row := retina.Strip{Windows: run.Skip((next - first) % batch * width)}
			row.N = width - 2*margin
			l := m.ladders[max(2*next+1-img.Height, img.Height-1-2*next)/2%ladders] // counted from the middle, as a flip leaves them
			kernel.Ladder(padded[4*(radius+margin):], l.table, scanner.Codes(row, l.thresholds...), row.N, row.N)
			kernel.Convolve(sums, padded, m.weights, 4)
			vek32.Mul_Into(ring[next%slots*4*width:][:4*width], sums, across)
		}
		clear(slotWeights)
		for row := max(y-radius, margin); row < next; row++ {
			vek32.Mul_Into(slotWeights[row%slots*4:][:4], m.weights[4*(row-y+radius):][:4], down[4*y:][:4])
		}
		kernel.Convolve(sums, ring, slotWeights, 4*width)
		coherency, energy := field.Coherency[y*width:][:width], field.Energy[y*width:][:width]
		kernel.Polar(field.Angle[y*width:], coherency, energy, sums)
		squared := vek32.Mul_Into(sums[:width], coherency, coherency)
		strength += float64(vek32.Dot(vek32.Mul_Into(sums[width:][:width], squared, squared), energy))
	}
	return strength
}

// amends is the factor, at each place along an axis, that makes up for the part
// of the window that lies in the margin, and for the stretch: [length, 4].
func (m *Mapper) amends(length, margin, gain int) []float32 {
	responds, covered := make([]float32, 4*(length+2*m.radius)), make([]float32, 4*length)
	vek32.Repeat_Into(responds[4*(m.radius+margin):], float32(gain), 4*(length-2*margin))
	kernel.Convolve(covered, responds, m.weights, 4)
	for i, c := range covered {
		covered[i] = 1 / c
	}
	return covered
}
