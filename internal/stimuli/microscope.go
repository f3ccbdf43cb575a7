package stimuli

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
)

// A Micrograph is a picture with a tracing of all its structure.
type Micrograph struct {
	Width, Height, Channels int
	Values                  []float32 // [Channels, Height, Width]; NaN where a pixel is invalid
	Points                  []Point
}

// micrographSide is the least side of a [Micrograph], in pixels.
const micrographSide = 128

// subjects are drawn in turn, so each stands here in its share. nil is noise alone.
var subjects = []func(*specimen){
	(*specimen).plainMat, (*specimen).mat, (*specimen).flow, (*specimen).stripes, nil,
	(*specimen).plainMat, (*specimen).mat, (*specimen).outlines, (*specimen).plainMat, (*specimen).stripes,
	(*specimen).plainMat, (*specimen).mat, (*specimen).flow, (*specimen).stripes, nil,
	(*specimen).plainMat, (*specimen).mat, (*specimen).plainMat, (*specimen).mat, (*specimen).stripes,
	(*specimen).plainMat, (*specimen).mat, (*specimen).flow, (*specimen).plainMat, nil,
}

// NewMicrograph draws picture i of a set: some structure, or none, seen through an instrument with random faults.
func NewMicrograph(r *rand.Rand, i int) Micrograph {
	subject, zoom := subjects[i%len(subjects)], 1.0
	if chance(r, 0.13) {
		zoom = logUniform(r, 1.3, 4.5)
	}
	s := newSpecimen(r, int(math.Ceil(micrographSide/zoom)))
	if subject != nil {
		subject(s)
	} else if s.gauge = 0; s.chance(0.25) {
		s.specks()
		s.gauge = 4
	}
	switch {
	case s.clean:
	case s.plain:
		s.exposePlainly()
	case subject != nil && s.chance(0.06):
		s.segment()
	default:
		s.clutter()
		s.stain(subject != nil)
		s.expose()
	}
	if zoom > 1 {
		s.magnify(zoom)
	}
	m := Micrograph{Width: s.width, Height: s.height, Channels: len(s.planes), Values: s.digitise(), Points: s.points}
	if s.chance(0.05) {
		s.invalidate(&m)
	}
	return m
}

// exposePlainly adds only blur and white noise, and may invert the picture.
func (s *specimen) exposePlainly() {
	s.gaussian(s.uniform(0.4, 1.4))
	s.noise(min(s.logUniform(0.04, 1.4), 0.7*math.Sqrt(s.gauge)))
	if s.chance(0.25) {
		vek32.Neg_Inplace(s.signal)
	}
}

// segment makes the picture black and white, with jagged edges.
func (s *specimen) segment() {
	var sum, squares float32
	for _, v := range s.signal {
		sum, squares = sum+max(v, 0), squares+max(v, 0)*max(v, 0)
	}
	level, white := min(0.4*squares/(sum+1e-9), vek32.Mean(s.signal)+0.3), float32(s.sign())
	for i, v := range s.signal {
		if s.signal[i] = 0; v > level {
			s.signal[i] = white
		}
	}
}

// clutter adds what lies among the structure, and how it is lit.
func (s *specimen) clutter() {
	if s.gauge > 0 && s.chance(0.1) {
		s.region(float32(s.sign()*s.logUniform(0.3, 8)), s.chance(0.6))
	}
	if s.gauge > 0 && s.chance(0.03) {
		s.caption(float32(s.logUniform(1, 10)))
	}
	if s.chance(0.12) {
		s.specks()
	}
	if s.chance(0.2) { // mottled ground
		period := max(s.logUniform(8, 80), 4*s.gauge)
		s.add(s.smoothNoise(period/6), s.logUniform(0.03, 0.35))
	}
	if s.chance(0.2) { // some parts are much fainter than others
		depth := s.uniform(0.1, 0.6)
		for i, v := range s.mottle(6, 100, 400) {
			s.signal[i] *= float32(math.Exp(depth * float64(v)))
		}
	}
	if s.chance(0.65) {
		s.gaussian(min(s.logUniform(0.4, 2.2), 0.4+s.gauge/3))
	}
}

// gaussian blurs by a standard deviation, in pixels. Each pass of blur adds twice its weight to the variance.
func (c *canvas) gaussian(sigma float64) {
	passes := math.Ceil(2 * sigma * sigma)
	for range int(passes) {
		c.blur(sigma * sigma / passes / 2)
	}
}

// smoothNoise is noise of variance 1 that is correlated over about sigma pixels, and has no orientation.
func (c *canvas) smoothNoise(sigma float64) []float32 {
	const direct = 1.5 // the most that is blurred at full size; more is enlarged
	zoom := max(1, sigma/direct)
	side := int(float64(c.width)/zoom) + 8
	small := greyCanvas(side, side, c.Rand)
	small.noise(1)
	small.gaussian(sigma / zoom)
	if zoom > 1 {
		small.enlarge(zoom)
	}
	field, margin := make([]float32, 0, c.width*c.height), (small.width-c.width)/2
	for y := range c.height {
		field = append(field, small.planes[0][(margin+y)*small.width+margin:][:c.width]...)
	}
	vek32.MulNumber_Inplace(field, float32(c.size())/vek32.Norm(field))
	return field
}

// stain now and then gives the specimen a colour, and if asked a second one of another colour.
func (s *specimen) stain(twice bool) {
	if !s.chance(0.07) {
		return
	}
	s.planes = slices.Collect(slices.Chunk(make([]float32, 3*len(s.signal)), len(s.signal)))
	dye := func(signal []float32) {
		strongest, least := s.IntN(3), pick(s.Rand, 0, 0, 0.4, 0.4, -0.7)
		for c, plane := range s.planes {
			gain := pick(s.Rand, least, s.uniform(least, 1))
			if c == strongest {
				gain = 1
			}
			vek32.Add_Inplace(plane, vek32.MulNumber(signal, float32(gain)))
		}
	}
	dye(s.signal)
	if twice && s.chance(0.3) {
		other := newSpecimen(s.Rand, s.width)
		other.mat()
		dye(other.signal)
		s.points, s.gauge = append(s.points, other.points...), min(s.gauge, other.gauge)
	}
}

// expose adds noise and uneven light, and may invert the picture.
func (s *specimen) expose() {
	// At the worst, noise just fails to hide the structure.
	most, correlation := min(1.5, 0.65*math.Sqrt(s.gauge)), 0.0
	if s.chance(0.3) {
		correlation = s.logUniform(0.45, 2)
		most /= 1 + 2*correlation
	}
	sigma := most * pick(s.Rand, 0, s.logUniform(0.01, 0.1), s.logUniform(0.05, 1), s.logUniform(0.05, 1),
		s.logUniform(0.2, 1), s.logUniform(0.2, 1), s.logUniform(0.2, 1))
	if s.gauge == 0 {
		sigma, correlation = 0.3, pick(s.Rand, 0, 0, s.logUniform(0.45, 2), s.logUniform(1.5, 10))
	}
	dark, shot := float32(s.logUniform(0.02, 1)), s.chance(0.4)
	for _, plane := range s.planes {
		for i, noise := range s.smoothNoise(correlation) {
			if shot { // whose variance is the brightness
				noise *= float32(math.Sqrt(float64((max(plane[i], 0) + dark) / (0.5 + dark))))
			}
			plane[i] += float32(sigma) * noise
		}
		if shot && dark < 0.1 { // as few photons make it
			vek32.MaximumNumber_Inplace(plane, float32(sigma)/2)
		}
	}
	if s.chance(0.35) {
		s.add(s.mottle(3, 350, 2000), s.logUniform(0.1, 6))
	}
	if s.chance(0.3) {
		for _, plane := range s.planes {
			vek32.Neg_Inplace(plane)
		}
	}
}

// magnify enlarges the picture, noise and all, about its centre.
func (s *specimen) magnify(zoom float64) {
	before := float32(s.width-1) / 2
	s.enlarge(zoom)
	if s.chance(0.5) {
		s.gaussian(zoom / 4)
	}
	after, by := float32(s.width-1)/2, float32(zoom)
	for i := range s.points {
		p := &s.points[i]
		p.X, p.Y, p.Length, p.Width = after+by*(p.X-before), after+by*(p.Y-before), by*p.Length, by*p.Width
	}
}

// digitise returns the values that a file would hold: floats, or 8 bits that may be clipped, few, or compressed.
func (s *specimen) digitise() []float32 {
	if s.chance(0.35) || (s.plain || s.clean) && s.chance(0.7) {
		return slices.Concat(s.planes...)
	}
	contrast, compressed := s.logUniform(12, 250), s.chance(0.3) // grey levels
	if s.gauge == 0 {
		if contrast, compressed = s.logUniform(2, 150), s.chance(0.55); compressed {
			contrast = s.logUniform(4, 50) // about as faint as what JPEG rounds away, so that it leaves its own stripes
		}
	}
	for _, plane := range s.planes {
		// The darkest and the brightest are judged from a few pixels, so others are clipped.
		low, high := plane[0], plane[0]
		for range 200 {
			v := pick(s.Rand, plane...)
			low, high = min(low, v), max(high, v)
		}
		gain := min(float32(contrast), max(255/(high-low), 12))
		vek32.MulNumber_Inplace(plane, gain)
		vek32.AddNumber_Inplace(plane, 128+s.Float32()-gain*(low+high)/2)
	}
	img := s.pixels()
	if compressed {
		img = compress(img, 30+s.IntN(66))
	}
	if s.chance(0.04) {
		Speckle(img, s.logUniform(0.002, 0.1), s.Rand)
	}
	values := make([]float32, len(img.Pix))
	for i, v := range img.Pix {
		values[i] = float32(v)
	}
	return values
}

// invalidate takes an area, or scattered pixels, out of the picture.
func (s *specimen) invalidate(m *Micrograph) {
	area := newSpecimen(s.Rand, m.Width)
	invalid := area.newArea()
	if s.chance(0.25) {
		invalid = vek32.SubNumber(area.smoothNoise(0), float32(s.uniform(0.5, 3)))
	} else {
		m.Points = area.outside(invalid, m.Points)
	}
	for i := range m.Values {
		if invalid[i%len(invalid)] > 0 {
			m.Values[i] = float32(math.NaN())
		}
	}
}
