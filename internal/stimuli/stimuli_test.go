package stimuli

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func angleError(a, b float64) float64 { return math.Abs(math.Remainder(a-b, 180)) }

// axisOf is the principal axis of some pixels, in degrees.
func axisOf(points []image.Point) float64 {
	var n, x, y, xx, yy, xy float64
	for _, p := range points {
		u, v := float64(p.X), -float64(p.Y)
		n, x, y, xx, yy, xy = n+1, x+u, y+v, xx+u*u, yy+v*v, xy+u*v
	}
	return math.Atan2(2*(xy-x*y/n), xx-x*x/n-yy+y*y/n) * 90 / math.Pi
}

func TestBarShapes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 4000 {
		points := barShape(r, i%4, logUniform(r, 3, 512))
		distinct := map[image.Point]bool{}
		for _, p := range points {
			distinct[p] = true
		}
		n := len(points)
		if n != len(distinct) || n < 3 || n > 520 || angleError(axisOf(points), float64(45*(i%4))) > 4 {
			t.Fatalf("class %d: %d pixels, %d distinct, at %.1f degrees", i%4, n, len(distinct), axisOf(points))
		}
	}
}

func TestShapesLieAlongTheirAngle(t *testing.T) {
	for seed := range uint64(60) {
		c := greyCanvas(300, 300, rand.New(rand.NewPCG(seed, 1)))
		angle := c.uniform(0, 180)
		for _, s := range c.shape() {
			c.draw(s.moved(250*turn(angle), 0), flat(colour{255}))
		}
		var points []image.Point
		for i, v := range c.planes[0] {
			if v > 127 {
				points = append(points, image.Pt(i%300, i/300))
			}
		}
		if got := axisOf(points); angleError(got, angle) > 1.5 {
			t.Errorf("seed %d: the silhouette lies at %.1f, not %.1f", seed, got, angle)
		}
	}
}

func TestSaltAndPepperShares(t *testing.T) {
	for _, p := range []float64{0, 0.1, 1} {
		img := newImage(200, 200, 3)
		copy(img.Pix, slices.Repeat([]uint8{9}, len(img.Pix)))
		Speckle(img, p, rand.New(rand.NewPCG(1, 1)))
		var counts [256]float64
		for _, v := range img.Plane(1) {
			counts[v] += 1.0 / 40000
		}
		if math.Abs(counts[0]-p/2) > 0.006 || math.Abs(counts[255]-p/2) > 0.006 ||
			!slices.Equal(img.Plane(0), img.Plane(2)) {
			t.Errorf("p = %v: %v black and %v white", p, counts[0], counts[255])
		}
	}
}

func TestSilhouettesLieAlongTheirAngle(t *testing.T) {
	for name, kind := range map[string]Kind{"things": Things, "cracks": Cracks} {
		var errs []float64
		for i := range 100 {
			img, angle := kind.Draw(rand.New(rand.NewPCG(uint64(i), 9)), i)
			var mass, sum, squares complex128
			for j, v := range img.Silhouette.Pix {
				w, width := complex(float64(v), 0), img.Silhouette.Width
				z := complex(float64(j%width), -float64(j/width))
				mass, sum, squares = mass+w, sum+w*z, squares+w*z*z
			}
			errs = append(errs, math.Abs(math.Remainder(cmplx.Phase(squares-sum*sum/mass)*90/math.Pi-angle, 180)))
		}
		if slices.Sort(errs); !(errs[50] < 0.5 && errs[95] < 4) {
			t.Errorf("%s: median error %.2f, 95th percentile %.2f", name, errs[50], errs[95])
		}
	}
}

func TestVariedKindsDrawTheAngleThatTheyName(t *testing.T) {
	for i := range 5 * len(Varied) {
		kind, seeded := Varied[i%len(Varied)], func() *rand.Rand { return rand.New(rand.NewPCG(uint64(i), 3)) }
		img, angle := kind.Draw(seeded(), i)
		if named := kind.Angle(seeded(), i); named != angle && !(math.IsNaN(named) && math.IsNaN(angle)) {
			t.Errorf("picture %d has the angle %v, but is named %v", i, angle, named)
		}
		if len(img.Pix) != img.Width*img.Height*img.Channels || kind.Outlined != (img.Silhouette != nil) {
			t.Errorf("picture %d is malformed", i)
		}
	}
}
