package hmax_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/internal/kernel"
)

// This file is the equations as plain loops in float64, sharing no code with the layers.

func plainS1(img *data.Image, n, angle int) []float64 {
	side := 7 + 2*n
	l, theta := 2*float64(side)/(4-0.05*float64(n)), float64(angle)*math.Pi/4
	filter, inside, mean, norm := make([]float64, side*side), 0.0, 0.0, 0.0
	disc := func(visit func(i int, u, v float64)) {
		for i := range filter {
			if x, y := float64(i%side-side/2), float64(side/2-i/side); math.Hypot(x, y) <= float64(side)/2 {
				visit(i, y*math.Cos(theta)-x*math.Sin(theta), x*math.Cos(theta)+y*math.Sin(theta))
			}
		}
	}
	disc(func(i int, u, v float64) {
		filter[i] = math.Exp(-(u*u+0.09*v*v)/(2*0.8*l*0.8*l)) * math.Cos(2*math.Pi*u/l)
		mean, inside = mean+filter[i], inside+1
	})
	disc(func(i int, _, _ float64) {
		filter[i] -= mean / inside
		norm = math.Hypot(norm, filter[i])
	})
	out := make([]float64, len(img.Pix))
	for i := range out {
		dot, energy := 0.0, float64(side*side)
		for dy := range side {
			row := img.Pix[max(0, min(i/img.Width+dy-side/2, img.Height-1))*img.Width:]
			for dx, left := 0, i%img.Width-side/2; dx < side; dx++ {
				x := float64(row[max(0, min(left+dx, img.Width-1))])
				dot, energy = dot+filter[dy*side+dx]*x, energy+x*x
			}
		}
		out[i] = math.Abs(dot) / norm / math.Sqrt(energy)
	}
	return out
}

// plainC1 is [band][y][x][angle], before normalisation.
func plainC1(img *data.Image) (bands [8][][][4]float64) {
	for b := range bands {
		window := 8 + 2*b
		for top := 0; top+window <= img.Height; top += window / 2 {
			bands[b] = append(bands[b], make([][4]float64, (img.Width-window)/(window/2)+1))
		}
		for k := range 8 {
			simple := plainS1(img, 2*b+k/4, k%4)
			for y, row := range bands[b] {
				for x := range row {
					for i := range window * window {
						row[x][k%4] = max(row[x][k%4], simple[(y*window/2+i/window)*img.Width+x*window/2+i%window])
					}
				}
			}
		}
	}
	return bands
}

func plainC2(m *hmax.Model, bands [8][][][4]float64) (c2 []float64) {
	s := m.Settings
	cell := func(band [][][4]float64, x, y int) (c [4]float64) {
		if x >= 0 && y >= 0 && y < len(band) && x < len(band[0]) {
			c = band[y][x]
		}
		return c
	}
	for n, side := range s.Sides {
		for j := range s.Prototypes {
			best, weights := 0.0, m.S2[n].Prototypes.Data()
			for _, band := range bands {
				for y := -s.Margin; y+side <= len(band)+s.Margin; y++ {
					for x := -s.Margin; x+side <= len(band[0])+s.Margin; x++ {
						squares := 0.0
						for i := range side * side {
							c, norm := cell(band, x+i%side, y+i/side), 1.0
							if s.Contrast > 0 {
								norm = math.Sqrt(s.Contrast*s.Contrast + c[0]*c[0] + c[1]*c[1] + c[2]*c[2] + c[3]*c[3])
							}
							for a, v := range c {
								miss := v/norm - float64(weights[(4*i+a)*s.Prototypes+j])
								squares += miss * miss
							}
						}
						best = max(best, math.Exp(-squares/float64(4*side*side)/(2*s.Sigma*s.Sigma)))
					}
				}
			}
			c2 = append(c2, best)
		}
	}
	return c2
}

func TestFastPathFollowsTheEquations(t *testing.T) {
	d := data.Shapes(8, 1)
	small := func(i, width, height int) *data.Image {
		img := must(d.Image(i))
		return data.Resize(img, img.Bounds(), width, height)
	}
	worst := 0.0
	for _, img := range []*data.Image{small(0, 101, 83), small(1, 68, 91), noise(rand.New(rand.NewPCG(1, 2)), 70, 69)} {
		bands := plainC1(img)
		for _, s := range []hmax.Settings{hmax.Defaults(), hmax.Published()} {
			s.Height, s.Prototypes = 0, 9
			m := must(hmax.New(s, d.Classes(), 1))
			must(0, m.Calibrate(d))
			want := plainC2(m, bands)
			kernel.EachBody(func(body string) {
				for j, got := range must(m.Features(img)) {
					if worst = max(worst, math.Abs(float64(got)-want[j])); !(worst < 1e-4) {
						t.Fatalf("%s, %dx%d, contrast %v: C2[%d] is %v, not %v", body, img.Width, img.Height,
							s.Contrast, j, got, want[j])
					}
				}
			})
		}
	}
	t.Logf("C2 is within %.2g", worst)
}
