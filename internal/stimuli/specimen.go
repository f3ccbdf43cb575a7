package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A Point is a place on a fibre or an edge, as package data describes it.
type Point struct {
	X, Y, Angle, Length, Width float32
	Crossing                   bool
}

// A specimen is a grey canvas that keeps a tracing of all that is drawn on it.
// Its ground is 0, and its structure has a contrast of about 1.
type specimen struct {
	canvas
	signal []float32 // the canvas's one plane
	points []Point
	// gauge is the width, in pixels, of structure that stands out as well as this specimen's faintest. It says
	// how much noise and blur the specimen can bear.
	gauge   float64
	clean   bool      // it is to be seen with no faults
	plain   bool      // it is to be seen with few faults
	cover   []float32 // of the fibre that is being drawn
	covered []int32   // the pixels at which that is not 0
}

// edgeLength is the length of structure in a pixel's length of edge, since a fibre has two.
const edgeLength = 0.5

func newSpecimen(r *rand.Rand, side int) *specimen {
	c := greyCanvas(side, side, r)
	return &specimen{canvas: *c, signal: c.planes[0], gauge: 2, cover: make([]float32, side*side)}
}

// pixel converts a place, from the centre with y up, to pixels from the top left.
func (s *specimen) pixel(z complex128) (x, y float64) {
	return float64(s.width-1)/2 + real(z), float64(s.height-1)/2 - imag(z)
}

// at is the place of a pixel.
func (s *specimen) at(x, y int) complex128 {
	return complex(float64(x)-float64(s.width-1)/2, float64(s.height-1)/2-float64(y))
}

// index is that of the pixel nearest to a place.
func (s *specimen) index(z complex128) int {
	x, y := s.pixel(z)
	return max(0, min(int(y+0.5), s.height-1))*s.width + max(0, min(int(x+0.5), s.width-1))
}

// within reports whether a place is no further than margin outside the picture.
func (s *specimen) within(z complex128, margin float64) bool {
	return math.Abs(real(z)) < float64(s.width)/2+margin && math.Abs(imag(z)) < float64(s.height)/2+margin
}

// trace notes a length of structure at a place, running along heading.
func (s *specimen) trace(z, heading complex128, length, width float64) {
	if !s.within(z, width/2) {
		return
	}
	x, y := s.pixel(z)
	angle := math.Mod(cmplx.Phase(heading)*180/math.Pi+180, 180)
	s.points = append(s.points, Point{
		X: float32(x), Y: float32(y), Angle: float32(angle), Length: float32(length), Width: float32(width),
	})
}

// traceSegment traces a straight piece, every pixel and a half or so. share is 1 for a fibre, and less for an edge.
func (s *specimen) traceSegment(from, to complex128, share, width float64) {
	length := cmplx.Abs(to - from)
	n := math.Ceil(length / max(1.5, width/4))
	for i := 0.5; i < n; i++ {
		s.trace(from+(to-from)*complex(i/n, 0), to-from, share*length/n, width)
	}
}

// textureStep is the distance between the points that trace a texture, which has structure at every pixel.
const textureStep = 2

// traceTexture traces the places at which local gives a heading, and the distance from one stripe to the next.
func (s *specimen) traceTexture(local func(i int) (heading complex128, period float64)) {
	for y := 1; y < s.height-1; y += textureStep {
		for x := 1; x < s.width-1; x += textureStep {
			if heading, period := local(y*s.width + x); heading != 0 {
				s.trace(s.at(x, y), heading, textureStep*textureStep/period, 1.5*textureStep)
			}
		}
	}
}

// slope is the gradient of a field at pixel i, which is not on the border, with y up.
func (s *specimen) slope(field []float32, i int) complex128 {
	return complex(float64(field[i+1]-field[i-1])/2, float64(field[i-s.width]-field[i+s.width])/2)
}

// pick returns one of some choices.
func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
