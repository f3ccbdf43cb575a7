package orientation

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/data"
)

// Bins is the length of a histogram: bin i is centred on i degrees.
const Bins = 180

// A Summary describes the structure in a region. With z the mean of exp(2iθ) along its length:
type Summary struct {
	// The first three are NaN, and there are no peaks, where the region holds only flat ground or noise.

	Angle      float64 // dominant: arg(z)/2
	Order      float64 // |z|, the mean of cos 2(θ - Angle): 0 for no alignment, 1 for perfect
	Dispersion float64 // circular standard deviation in degrees: sqrt(-2 ln |z|)/2
	Length     float64 // of the structure, in pixels
	// Coherency and Energy are those of the whole region's structure tensor, as OrientationJ's Measure gives them.
	Coherency, Energy float64
	Pixels            int       // that are valid
	Histogram         []float64 // each bin's share of the length
	Peaks             []Peak    // largest share first
}

// summary describes what a region adds up to.
func (m *Map) summary(sums sums) Summary {
	s := Summary{
		Angle: math.NaN(), Order: math.NaN(), Dispersion: math.NaN(),
		Coherency: math.Hypot(sums.yy-sums.xx, 2*sums.xy) / (sums.xx + sums.yy),
		Energy:    (sums.xx + sums.yy) / sums.sloped,
		Pixels:    int(sums.pixels), Histogram: make([]float64, Bins),
	}
	if !sums.structured {
		return s
	}
	s.describe(sums.lengths, m.Image.PixelSize)
	// The lengths place clean stripes only to within about half a bin. But where they all run one way, and hold most
	// of the energy, the tensor's angle is theirs too, and is far finer. So the histogram is turned to it.
	const parallel, dominant = 0.93, 0.5
	turn := math.Remainder(math.Atan2(-2*sums.xy, sums.yy-sums.xx)*90/math.Pi-s.Angle, 180)
	if s.Order > parallel && s.Coherency > dominant && math.Abs(turn) < binWidth {
		s.describeTurned(sums.lengths, m.Image.PixelSize, turn)
	}
	return s
}

// binWidth is that of a cell's bins, in degrees.
const binWidth = 180.0 / CellBins

// describe gives the statistics of the lengths at each angle, in the specimen.
func (s *Summary) describe(lengths [CellBins]float64, pixel data.PixelSize) {
	s.describeTurned(lengths, pixel, 0)
}

// describeTurned is describe with some degrees added to every angle.
func (s *Summary) describeTurned(lengths [CellBins]float64, pixel data.PixelSize, turn float64) {
	s.Length = 0
	clear(s.Histogram)
	var z complex128
	for bin, length := range lengths {
		// Oblong pixels stretch a fibre, turn it, and change the width of its bin.
		sin, cos := math.Sincos((float64(bin) + 0.5) * binWidth * math.Pi / 180)
		direction := complex(cos, sin*pixel.Aspect()) * cmplx.Rect(1, turn*math.Pi/180)
		stretch := cmplx.Abs(direction)
		s.Length += length * stretch
		z += direction * direction * complex(length/stretch, 0)
		// This is the narrowest Gaussian that leaves a ripple of under 1% between the bins.
		sigma := 0.55 * binWidth * pixel.Aspect() / (stretch * stretch)
		spread(s.Histogram, length*stretch, cmplx.Phase(direction)*180/math.Pi, max(sigma, 0.6))
	}
	floats.Scale(1/s.Length, s.Histogram)
	// Sharing each length between two bins shortens z by the transform of a triangle.
	sinc := math.Sin(math.Pi/CellBins) / (math.Pi / CellBins)
	s.Order = min(cmplx.Abs(z)/s.Length/(sinc*sinc), 1)
	s.Dispersion = math.Sqrt(2*math.Log(1/max(s.Order, 1e-9))) * 90 / math.Pi
	if s.Order > 1e-5 { // else it is balanced, as a circle or a cross is
		s.Angle = hundredths(cmplx.Phase(z) * 90 / math.Pi)
	}
	s.Peaks = peaks(s.Histogram)
}

// spread adds a mass to a histogram, as a Gaussian about an angle.
func spread(histogram []float64, mass, angle, sigma float64) {
	first := int(math.Ceil(angle - 5*sigma))
	bell := make([]float64, int(math.Floor(angle+5*sigma))-first+1)
	for i := range bell {
		distance := (float64(first+i) - angle) / sigma
		bell[i] = math.Exp(-distance * distance / 2)
	}
	scale := mass / floats.Sum(bell)
	for i, w := range bell {
		histogram[((first+i)%Bins+Bins)%Bins] += scale * w
	}
}

func hundredths(degrees float64) float64 {
	return math.Round(data.WrapAngle(math.Round(degrees*100)/100)*100) / 100
}
