package retina

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
	_ "github.com/striate/striate/internal/seeded"
)

func randomImage(t *rapid.T, values ...uint8) *data.Image {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	img := data.NewImage(3+r.IntN(300), 3+r.IntN(60), 1+2*r.IntN(2))
	for i := range img.Pix {
		img.Pix[i] = values[r.IntN(len(values))]
	}
	return img
}

func TestCountAgainstPlainLoop(t *testing.T) {
	var s Scanner
	rapid.Check(t, func(t *rapid.T) {
		img, blanks := Channel(randomImage(t, 0, 5, 5, 5, 200), 0), rapid.Bool().Draw(t, "blanks")
		got, want := make([]uint32, 3*256), make([]uint32, 3*256)
		thresholds := [2]uint8{5, rapid.SampledFrom([]uint8{5, 195}).Draw(t, "diagonal")}
		s.Count(got, img, Thresholds{thresholds[0], thresholds[1]}, 3, blanks)
		for y := 1; y < img.Height-1; y++ {
			for x := 1; x < img.Width-1; x++ {
				code, centre := 0, int(img.Pix[y*img.Width+x])
				for bit, n := range kernel.Ring {
					if math.Abs(float64(int(img.Pix[(y+n[1])*img.Width+x+n[0]])-centre)) <= float64(thresholds[bit%2]) {
						code |= 1 << bit
					}
				}
				if blanks || code%255 != 0 {
					want[centre*3/256*256+code]++
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestFrontEndCommutesWithAQuarterTurn(t *testing.T) {
	var s, turned Scanner
	rapid.Check(t, func(t *rapid.T) {
		img := randomImage(t, 0, 255, 90, 91, 100, 110, 120, 160)
		levels, views := s.Pyramid(s.Despeckle(img))
		turnedLevels, turnedViews := turned.Pyramid(turned.Despeckle(data.Rotate(img, 90)))
		others := slices.Concat(turnedLevels, turnedViews[:])
		for i, l := range append(levels, views[:]...) {
			if l.Windowed() && (!slices.Equal(data.Rotate(l.Image, 90).Pix, others[i].Pix) ||
				s.Contrast(l) != turned.Contrast(others[i])) {
				t.Fatalf("scale %d of %dx%d differs", i, img.Width, img.Height)
			}
		}
	})
}

func TestHalvingKeepsARampAndItsCentre(t *testing.T) {
	for _, width := range []int{100, 101} {
		src, dst := data.NewImage(width, 4, 1), data.NewImage(50, 2, 1)
		for i := range src.Pix {
			src.Pix[i] = uint8(128 + 2*(i%width) - (width - 1))
		}
		new(Scanner).Resample(dst, src, Scale{2, 1}, Stretch{0, 1})
		for x := 1; x < 49; x++ {
			if want := 128 + 4*x - 2*49; int(dst.Pix[x]) != want {
				t.Fatalf("width %d: pixel %d is %d, want %d", width, x, dst.Pix[x], want)
			}
		}
	}
}

func TestDespeckleSparesLines(t *testing.T) {
	clean := data.NewImage(100, 100, 1)
	for i := range clean.Pix {
		if x, y := i%100, i/100; y != 20+x/3 {
			clean.Pix[i] = 200
		}
	}
	var s Scanner
	if s.Despeckle(clean) != clean {
		t.Error("a clean image was copied")
	}
	noisy, r := data.NewImage(100, 100, 1), rand.New(rand.NewPCG(1, 1))
	for i, v := range clean.Pix {
		noisy.Pix[i] = []uint8{0, 255, v}[min(r.IntN(20), 2)]
	}
	before, specks, line := slices.Clone(noisy.Pix), 0, 0
	for i, v := range s.Despeckle(noisy).Pix {
		if clean.Pix[i] == 0 && v == 0 {
			line++
		} else if v == 0 || v == 255 {
			specks++
		}
	}
	if specks > 40 || line < 60 || !slices.Equal(before, noisy.Pix) {
		t.Errorf("%d of about 1000 specks are left, and %d of the line's 100 pixels", specks, line)
	}
}

// A sample has its share of each count, and is the same sample when the picture is turned.
func TestSievedCounts(t *testing.T) {
	var s Scanner
	r := rand.New(rand.NewPCG(1, 2))
	noise, line := data.NewImage(701, 520, 1), data.NewImage(701, 520, 1)
	for i := range noise.Pix {
		noise.Pix[i] = uint8(r.IntN(40) + 30*(i%701/4%2))
	}
	fill(line.Pix[100*701 : 101*701])
	spacing := s.Contrast(Level{noise, 1}).Spacing()
	if plain := s.Contrast(Level{line, 1}).Spacing(); spacing < 8 || plain != 1 {
		t.Fatalf("the spacing is %d in noise, and %d for one line", spacing, plain)
	}
	count := func(img *data.Image, spacing int) []uint32 {
		counts := make([]uint32, 2*256)
		s.CountBank(counts, Level{img, 1}, spacing, []uint8{5, 20}, nil)
		return counts
	}
	whole, sample, turned := count(noise, 1), count(noise, spacing), count(data.Rotate(noise, 90), spacing)
	for i, n := range whole {
		if want := float64(n) / float64(spacing); math.Abs(float64(sample[i])-want) > 5*math.Sqrt(want+1) {
			t.Errorf("code %d: %d are sampled, of %d", i, sample[i], n)
		}
		if moved := i&^255 | int(bits.RotateLeft8(uint8(i), 2)); turned[moved] != sample[i] {
			t.Errorf("code %d: %d are sampled, but %d after a quarter turn", i, sample[i], turned[moved])
		}
	}
}
