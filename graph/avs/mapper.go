package avs

import (
	"fmt"
	"math"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/simd"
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
	weights []float32 // of the window, along one axis
}

// NewMapper returns a mapper for m's present weights.
func NewMapper(m *Bank, window float64) (*Mapper, error) {
	if !(MinWindow <= window && window <= MaxWindow) {
		return nil, fmt.Errorf("window: %v is outside %v to %v pixels", window, MinWindow, MaxWindow)
	}
	all, err := m.ladders()
	radius := int(math.Ceil(3 * window))
	weights := make([]float32, 2*radius+1)
	for i := range weights {
		weights[i] = float32(math.Exp(-math.Pow(float64(i-radius)/window, 2) / 2))
	}
	return &Mapper{all, weights}, err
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
		// A little smoothing keeps the staircase of a hard edge from voting for the axes.
		field, strength := m.level(resample(level, 1, stretch), gain)
		field.Step, maps, strengths = step, append(maps, field), append(strengths, strength)
		level, stretch = resample(level, 2, stretch), retina.Stretch{Gain: 1}
	}
	for _, i := range separate(strengths) {
		maps[0].Coarser = append(maps[0].Coarser, maps[i])
	}
	return maps[0], nil
}

func resample(src *data.Image, factor int, stretch retina.Stretch) *data.Image {
	dst := data.NewImage(src.Width/factor, src.Height/factor, src.Channels)
	parallel.For(src.Channels, func(c int) {
		scanner := scanners.Get().(*retina.Scanner)
		defer scanners.Put(scanner)
		scanner.Resample(retina.Channel(dst, c), retina.Channel(src, c), retina.Scale{Num: factor, Den: 1}, stretch)
	})
	return dst
}

// separate picks the scales that hold a pattern of their own: a maximum of
// strength, beyond a trough, that is not much weaker than what came before.
// One family of fibres has a single hump, and so is measured at one scale.
func separate(strengths []float64) (scales []int) {
	last := 0 // the scale of the previous pattern
	for i := 1; i < len(strengths); i++ {
		s, highest := strengths[i], i+1 == len(strengths) || strengths[i] >= strengths[i+1]
		trough := slices.Min(strengths[last:i])
		if highest && 3*trough < min(s, strengths[last]) && 3*s > strengths[last] {
			scales, last = append(scales, i), i
		} else if 3*trough >= strengths[last] && s > strengths[last] { // the same hump, still rising
			last = i
		}
	}
	return scales
}

// level maps one scale, and also returns its strength: the mean of energy times coherency⁴.
func (m *Mapper) level(img *data.Image, gain int) (*orientation.Map, float64) {
	n := img.Width * img.Height
	field := &orientation.Map{Width: img.Width, Height: img.Height, Angle: make([]float32, n), Coherency: make([]float32, n), Energy: make([]float32, n)}
	rows := max(128, 4*len(m.weights))
	sums := make([]float64, (img.Height+rows-1)/rows)
	parallel.For(len(sums), func(i int) { sums[i] = m.band(field, img, i*rows, min((i+1)*rows, img.Height), gain) })
	var total float64
	for _, sum := range sums {
		total += sum
	}
	return field, total / float64(n)
}

// band fills some rows of the map. Each pixel is four floats on the way: A, B, energy and a spare.
func (m *Mapper) band(field *orientation.Map, img *data.Image, top, bottom, gain int) (strength float64) {
	scanner := scanners.Get().(*retina.Scanner)
	defer scanners.Put(scanner)
	taps, radius, width := len(m.weights), len(m.weights)/2, 4*img.Width
	// Smoothing repeats the border's pixels, so windows that touch them are left out.
	margin := min(2, (min(img.Width, img.Height)-1)/2)
	across, down := m.coverage(img.Width, margin), m.coverage(img.Height, margin)
	padded, blurred := make([]float32, width+8*radius), make([]float32, width)
	ring, turned := make([]float32, min(taps, img.Height)*width), make([]float32, min(taps, img.Height))
	slots, next := len(turned), max(top-radius, margin)
	for y := top; y < bottom; y++ {
		for ; next <= min(y+radius, img.Height-1-margin); next++ {
			l := m.ladders[max(2*next+1-img.Height, img.Height-1-2*next)/2%ladders] // counted from the middle, as a flip leaves them
			retina.Strips(img, next, next+1, func(s retina.Strip) {
				simd.Ladder(padded[4*(radius+margin):], l.table, scanner.Codes(s, l.thresholds...)[margin-1:], img.Width-2*margin, s.N)
			})
			simd.Convolve(ring[next%slots*width:][:width], padded, m.weights, 4)
		}
		clear(turned)
		for row := max(y-radius, margin); row < next; row++ {
			turned[row%slots] = m.weights[row-y+radius] / (down[y] * float32(gain*gain))
		}
		simd.Convolve(blurred, ring, turned, width)
		strength += finish(field, y, blurred, across)
	}
	return strength
}

// coverage is the window's weight on the pixels that respond, at each place along an axis.
func (m *Mapper) coverage(length, margin int) []float32 {
	radius := len(m.weights) / 2
	responds, covered := make([]float32, length+2*radius), make([]float32, length)
	copy(responds[radius+margin:], slices.Repeat([]float32{1}, length-2*margin))
	simd.Convolve(covered, responds, m.weights, 1)
	return covered
}

// finish turns a row of sums into angle, coherency and energy, and returns its summed strength.
func finish(field *orientation.Map, y int, sums, coverage []float32) (strength float64) {
	for x, cover := range coverage {
		i, a, b, energy := y*field.Width+x, sums[4*x], sums[4*x+1], sums[4*x+2]
		length := float32(math.Sqrt(float64(a*a + b*b)))
		if field.Energy[i] = energy / cover; length <= 1e-5*energy {
			field.Angle[i] = float32(math.NaN())
			continue
		}
		field.Angle[i], field.Coherency[i] = halfAngle(a, b, length), min(length/energy, 1)
		c := field.Coherency[i] * field.Coherency[i]
		strength += float64(field.Energy[i] * c * c)
	}
	return strength
}

// halfAngle is atan2(b, a)/2, in degrees in [0, 180), within 0.001. It has no
// branch that the data could make unpredictable.
func halfAngle(a, b, length float32) float32 {
	const sign = 1 << 31
	t := math.Float32frombits(math.Float32bits(b)&^sign) / (length + math.Float32frombits(math.Float32bits(a)&^sign))
	s := t * t // t is the tangent of half the angle to the nearer end of the A axis
	angle := t * (57.28811 + s*(-18.92477+s*(10.32132+s*(-4.87776+s*1.19378))))
	left, below := float32(math.Float32bits(a)>>31), float32(math.Float32bits(b)>>31)
	angle += left * (90 - 2*angle)
	if angle += below * (180 - 2*angle); angle >= 180 {
		return 0
	}
	return angle
}
