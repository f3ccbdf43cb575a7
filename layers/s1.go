package layers

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// The bank of [S1], as in Serre et al. (2007).
const (
	GaborSizes  = 16 // 7, 9, ... 37 pixels
	GaborAngles = 4  // 0, 45, 90 and 135 degrees, along the stripes
)

// Dark is the brightness that keeps [S1] from dividing by zero.
const Dark = 1.0 / 255

const gaborReach = GaborSizes + 2 // the radius of the largest

// Gabor returns the filter of size number n and angle number a, row by row, and its side:
//
//	exp(-(u² + 0.09 v²) / 2σ²) cos(2π u / λ),  λ = 2 side / (4 - 0.05 n),  σ = 0.8 λ
//
// where u runs across the stripes. It is cut to a disc, in which it has zero mean and unit norm.
func Gabor(n, a int) (filter []float32, side int) {
	side = 7 + 2*n
	wavelength := 2 * float64(side) / (4 - 0.05*float64(n))
	sigma := 0.8 * wavelength
	sin, cos := math.Sincos(math.Pi * float64(a) / GaborAngles)
	var disc []int
	var values []float32
	for i := range side * side {
		if x, y := i%side-side/2, side/2-i/side; inDisc(image.Pt(x, y), side) {
			u, v := float64(y)*cos-float64(x)*sin, float64(x)*cos+float64(y)*sin
			disc = append(disc, i)
			values = append(values, float32(math.Exp(-(u*u+0.09*v*v)/(2*sigma*sigma))*math.Cos(2*math.Pi*u/wavelength)))
		}
	}
	vek32.SubNumber_Inplace(values, vek32.Mean(values))
	filter, norm := make([]float32, side*side), vek32.Norm(values)
	for j, i := range disc {
		filter[i] = values[j] / norm
	}
	return filter, side
}

func inDisc(p image.Point, side int) bool { return 4*(p.X*p.X+p.Y*p.Y) <= side*side }

// S1 is the simple cells of HMAX. Each responds with
//
//	|G · x| / sqrt(|x|² + side² Dark²)
//
// to the square of pixels x under its [Gabor] G. Past the border, the last pixel
// repeats. It has no weights, so it belongs in a front end. It is safe for concurrent use.
type S1 struct {
	// The four pixels at (±x, ±y) fold into an even and an odd sum, which all the
	// filters share. Those at 0 and 90 degrees are even; those at 45 and 135 are the
	// sum and the difference of one even part and one odd.
	// The taps come nearest first, so that a small filter needs only the first few.
	taps    []image.Point                     // of a quadrant
	parts   [GaborSizes / 2][2]kernel.Product // even and odd, of each pair of sizes
	scratch parallel.Pool[[]float32]
}

// NewS1 returns the bank.
func NewS1() *S1 {
	s := new(S1)
	for i := range (gaborReach + 1) * (gaborReach + 1) {
		if p := image.Pt(i%(gaborReach+1), i/(gaborReach+1)); inDisc(p, 2*gaborReach+1) {
			s.taps = append(s.taps, p)
		}
	}
	slices.SortStableFunc(s.taps, func(p, q image.Point) int { return cmp.Compare(p.X*p.X+p.Y*p.Y, q.X*q.X+q.Y*q.Y) })
	for i := range GaborSizes * GaborAngles {
		n, a := i/GaborAngles, i%GaborAngles
		part, sign := &s.parts[n/2][0], float32(1)
		if a == 3 {
			part, a, sign = &s.parts[n/2][1], 1, -1
		}
		filter, side := Gabor(n, a)
		part.ARows = append(part.ARows, int32(len(part.A)))
		for _, p := range s.taps {
			if row := len(filter)/2 + p.Y*side; inDisc(p, side) {
				twice := float32((2 - min(p.X, 1)) * (2 - min(p.Y, 1))) // a pixel on an axis is its own mirror image
				part.A = append(part.A, (filter[row+p.X]+sign*filter[row-p.X])/2/twice)
			} else if inDisc(p, side+2-n%2*2) {
				part.A = append(part.A, 0)
			}
		}
		part.ACols = multiples(len(part.A)/len(part.ARows), 1)
	}
	return s
}

// multiples returns 0, step, 2 step ...
func multiples(n, step int) []int32 {
	offsets := make([]int32, n)
	for i := range offsets {
		offsets[i] = int32(i * step)
	}
	return offsets
}

// Scan takes grey pixels, row by row. It passes each row's responses,
// [GaborSizes, GaborAngles, width], to use, which must not keep them.
func (s *S1) Scan(pix []float32, width int, use func(y int, responses []float32)) {
	const r, filters = gaborReach, 2 * GaborAngles
	padded, wide := extended(pix, width, r), width+2*r
	pitch := 16 * ((width+15)/16 | 1) // an odd number of cache lines, so that rows do not evict one another
	squares := summedSquares(padded, wide)
	spare := s.scratch.Get()
	defer s.scratch.Put(spare)
	*spare = slices.Grow(*spare, 2*len(s.taps)*pitch)
	folded := (*spare)[:2*len(s.taps)*pitch]
	even, odd := make([]float32, (r+1)*wide), make([]float32, (r+1)*wide)
	out, line, rows := make([]float32, GaborSizes*GaborAngles*width), make([]float32, width), multiples(filters, width)
	slots := [2][]int32{slices.Concat(rows[:3], rows[4:7]), {rows[3], rows[7]}}
	for y := range len(pix) / width {
		for dy := range r + 1 {
			below, above := padded[(y+r+dy)*wide:][:wide], padded[(y+r-dy)*wide:][:wide]
			kernel.Add(even[dy*wide:][:wide], below, above)
			kernel.Subtract(odd[dy*wide:][:wide], below, above)
		}
		for i, p := range s.taps {
			right, left := p.Y*wide+r+p.X, p.Y*wide+r-p.X
			kernel.Add(folded[i*pitch:][:width], even[right:][:width], even[left:][:width])
			kernel.Subtract(folded[(len(s.taps)+i)*pitch:][:width], odd[right:][:width], odd[left:][:width])
		}
		for i := range 2 * len(s.parts) {
			p := s.parts[i/2][i%2]
			p.Out, p.OutRows = out[i/2*filters*width:], slots[i%2]
			p.B, p.BRow, p.N = folded[i%2*len(s.taps)*pitch:], pitch, width
			p.Run()
		}
		for size := range slices.Chunk(out, GaborAngles*width) {
			rising, falling := size[width:2*width], size[3*width:]
			kernel.Subtract(line, rising, falling)
			kernel.Add(rising, rising, falling)
			copy(falling, line)
		}
		vek32.Abs_Inplace(out)
		for n := range GaborSizes {
			side := 7 + 2*n
			corner := (y+r-side/2)*(wide+1) + r - side/2
			top, bottom, floor := squares[corner:], squares[corner+side*(wide+1):], float64(side*side)*Dark*Dark
			for x := range line {
				line[x] = 1 / float32(math.Sqrt(float64(float32(bottom[x+side]-bottom[x]-top[x+side]+top[x]+floor))))
			}
			for a := range GaborAngles {
				response := out[(n*GaborAngles+a)*width:][:width]
				kernel.Multiply(response, response, line)
			}
		}
		use(y, out)
	}
}

// extended repeats an image's border r times on every side.
func extended(pix []float32, width, r int) []float32 {
	height := len(pix) / width
	out := make([]float32, 0, (width+2*r)*(height+2*r))
	for y := -r; y < height+r; y++ {
		row := pix[max(0, min(y, height-1))*width:][:width]
		for x := -r; x < width+r; x++ {
			out = append(out, row[max(0, min(x, width-1))])
		}
	}
	return out
}

// summedSquares returns, for each corner between pixels, the sum of the squares above and left of it.
func summedSquares(pix []float32, width int) []float64 {
	sums := make([]float64, (width+1)*(len(pix)/width+1))
	for y := range len(pix) / width {
		above, row, total := sums[y*(width+1)+1:], sums[(y+1)*(width+1)+1:], 0.0
		for x, v := range pix[y*width:][:width] {
			total += float64(v) * float64(v)
			row[x] = above[x] + total
		}
	}
	return sums
}
