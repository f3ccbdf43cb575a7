package avs_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/tiff"
)

func mapped(img *data.Image) *orientation.Map {
	return must(must(avs.NewMapper(avs.Default(), avs.DefaultWindow)).Map(img))
}

func summarised(img *data.Image) orientation.Summary {
	return must(mapped(img).Summarise(orientation.Region{}))
}

func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}

func checkRings(t *testing.T, img *data.Image) {
	m, centre := mapped(img), float64(img.Width-1)/2
	var errs []float64
	for i, angle := range m.Angle {
		if m.Energy[i] > 20 {
			errs = append(errs, data.AngleError(float64(angle), 90+math.Atan2(centre-float64(i/m.Width), float64(i%m.Width)-centre)*180/math.Pi))
		}
	}
	s := must(m.Summarise(orientation.Region{}))
	t.Logf("median error %.2f, histogram from %.2f to %.2f of uniform", median(errs), 180*slices.Min(s.Histogram), 180*slices.Max(s.Histogram))
	if median(errs) > 2 || len(s.Peaks) > 0 || s.Order > 0.02 || 180*slices.Max(s.Histogram) > 1.25 {
		t.Errorf("median error %.2f, peaks %v, order %.3f", median(errs), s.Peaks, s.Order)
	}
}

func checkPeaks(t *testing.T, img *data.Image, want ...float64) {
	peaks := summarised(img).Peaks
	t.Logf("peaks %.2f", peaks)
	for _, angle := range want {
		if len(peaks) != len(want) || !slices.ContainsFunc(peaks, func(p orientation.Peak) bool { return data.AngleError(p.Angle, angle) < 2 }) {
			t.Errorf("peaks %v, want %v", peaks, want)
		}
	}
}

func TestMapOfRings(t *testing.T) {
	checkRings(t, picture(301, 301, func(x, y float64) float64 {
		return 128 + 100*math.Sin(min(math.Hypot(x, y), 46*math.Pi)/2)
	}))
	checkRings(t, must(data.Read(shared(t, "textures/orientationj/synthetic_rings_dither_512.tif"))))
}

func TestMapFindsPatternsAtTwoScales(t *testing.T) {
	checkPeaks(t, picture(400, 400, func(x, y float64) float64 { return 128 + 60*wave(x, y, 20, 7) + 60*wave(x, y, 100, 70) }), 20, 100)
	checkPeaks(t, must(data.Read(shared(t, "textures/orientationj/synthetic_wave_512.tif"))), 60, 150)
}

func TestMapAgreesWithOrientationJ(t *testing.T) {
	dir := shared(t, "textures/orientationj")
	reference := func(name string) (values []float64) {
		f := must(os.Open(filepath.Join(dir, "reference", name)))
		defer f.Close()
		page := must(must(tiff.Open(f, must(f.Stat()).Size(), name)).Page(0, 1<<20))
		planes := must(page.Flatten(0))
		for y, row := 0, make([]float32, page.Width); y < page.Height; y++ {
			planes.Row(row, 0, y, 0)
			for _, v := range row {
				values = append(values, float64(v))
			}
		}
		return values
	}
	m, mask, coherency := mapped(must(data.Read(filepath.Join(dir, "collagen.tif")))), reference("collagen-mask.tif"), reference("collagen-coherency.tif")
	var errs []float64
	for i, angle := range reference("collagen-orientation.tif") {
		if mask[i] > 0 && coherency[i] > 0.5 {
			errs = append(errs, data.AngleError(angle, float64(m.Angle[i])))
		}
	}
	if t.Logf("median difference %.2f", median(errs)); median(errs) > 5 {
		t.Fail()
	}
}

// fibreMat draws n straight fibres, 2 pixels by 100, and returns their order parameter.
func fibreMat(n int, spread, noise float64, seed uint64) (*data.Image, float64) {
	const side = 512
	r, cover := rand.New(rand.NewPCG(seed, 0)), make([]float64, side*side)
	var z complex128
	for range n {
		heading := cmplx.Rect(1, (30+spread*r.NormFloat64())*math.Pi/180)
		x0, y0 := r.IntN(side), r.IntN(side)
		z += heading * heading
		for i := range 105 * 105 {
			dx, dy := i%105-52, i/105-52
			p := complex(float64(dx), float64(-dy)) * cmplx.Conj(heading)
			at := (y0+dy+side)%side*side + (x0+dx+side)%side
			cover[at] = max(cover[at], min(1, 1.5-math.Abs(imag(p)), 50.5-math.Abs(real(p))))
		}
	}
	img := data.NewImage(side, side, 1)
	for i, c := range cover {
		img.Pix[i] = level(50 + 150*c + noise*r.NormFloat64())
	}
	return img, cmplx.Abs(z) / float64(n)
}

func TestOrderParameterOfKnownFibres(t *testing.T) {
	for _, n := range []int{40, 150, 400} {
		worst := 0.0
		for i, spread := range []float64{0, 10, 20, 30, 45, 90} {
			img, want := fibreMat(n, spread, float64(i%2*10), uint64(n+i))
			worst = max(worst, math.Abs(summarised(img).Order-want))
		}
		if t.Logf("%d fibres: worst error %.3f", n, worst); worst > 0.05 {
			t.Fail()
		}
	}
}

func TestFlatGroundAndNoiseMakeNoPeaks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, sigma := range []float64{0, 0.5, 3, 40} {
		for _, window := range []float64{1, 2, 6} {
			noise := picture(300, 200, func(_, _ float64) float64 { return 100 + sigma*r.NormFloat64() })
			m := must(must(avs.NewMapper(avs.Default(), window)).Map(noise))
			if s := must(m.Summarise(orientation.Region{})); len(s.Peaks) > 0 || s.Order > 0.1 {
				t.Errorf("noise of %v, window %v: order %.2f, peaks %.2f", sigma, window, s.Order, s.Peaks)
			}
		}
		checkPeaks(t, picture(300, 200, func(x, y float64) float64 {
			if math.Hypot(x, y) < 30 {
				return 100 + 90*wave(x, y, 70, 9) + sigma/4*r.NormFloat64()
			}
			return 100 + sigma/4*r.NormFloat64()
		}), 70)
	}
}

func TestJPEGBlocksMakeNoPeaks(t *testing.T) {
	compressed := func(quality int, level func(x, y float64) float64) *data.Image {
		var file bytes.Buffer
		must(0, jpeg.Encode(&file, picture(256, 200, level).Standard(), &jpeg.Options{Quality: quality}))
		return data.FromImage(must(jpeg.Decode(&file)))
	}
	for quality, sigmas := range map[int][]float64{30: {5, 10}, 50: {2, 3, 5}, 75: {1, 2, 3}, 85: {1, 2}} {
		r := rand.New(rand.NewPCG(1, 1))
		for _, sigma := range sigmas {
			if s := summarised(compressed(quality, func(_, _ float64) float64 { return 101 + sigma*r.NormFloat64() })); len(s.Peaks) > 0 {
				t.Errorf("noise of %v at quality %d: peaks %.2f", sigma, quality, s.Peaks)
			}
		}
		for _, period := range []float64{8, 11} { // Faint stripes along an axis are real, even at the blocks' own pitch.
			checkPeaks(t, compressed(quality, func(x, y float64) float64 { return 101 + 8*wave(x, y, 90, period) + r.NormFloat64() }), 90)
		}
	}
	for _, period := range []float64{8, 16, 24} {
		checkPeaks(t, picture(200, 200, func(x, y float64) float64 { return 101 + 6*max(wave(x, y, 0, period), wave(x, y, 90, period)) }), 0, 90)
	}
}

func TestRegions(t *testing.T) {
	m := mapped(picture(200, 100, func(x, y float64) float64 { return 128 + 90*wave(x, y, 90+math.Copysign(60, x), 10) }))
	right := picture(200, 100, func(x, _ float64) float64 { return x - 5 })
	for want, region := range map[float64]orientation.Region{30: {Rect: image.Rect(0, 0, 95, 100)}, 150: {Mask: right}} {
		if s := must(m.Summarise(region)); data.AngleError(s.Angle, want) > 1 || s.Order < 0.99 || s.Coherency < 0.9 {
			t.Errorf("angle %v, order %v, coherency %v; want the angle %v", s.Angle, s.Order, s.Coherency, want)
		}
	}
	for _, region := range []orientation.Region{{Rect: image.Rect(150, 0, 201, 10)}, {Mask: data.NewImage(5, 5, 1)}} {
		if _, err := m.Summarise(region); err == nil {
			t.Errorf("%v was accepted", region.Rect)
		}
	}
}

func TestRegionIgnoresWhatLiesOutside(t *testing.T) {
	mat, _ := fibreMat(300, 20, 8, 1)
	region := orientation.Region{Rect: image.Rect(20, 20, 100, 100)}
	want := must(mapped(mat).Summarise(region))
	for i := range mat.Pix {
		if max(i%512, i/512) > 120 {
			mat.Pix[i] = 0
		}
	}
	if got := must(mapped(mat).Summarise(region)); math.Abs(got.Order-want.Order) > 1e-3 {
		t.Errorf("order %v on a black canvas, and %v alone", got.Order, want.Order)
	}
	r := rand.New(rand.NewPCG(2, 2))
	for side := 12; side < 100; side += 6 {
		if s := summarised(picture(side, side, func(_, _ float64) float64 { return 100 + 10*r.NormFloat64() })); !math.IsNaN(s.Angle) {
			t.Errorf("noise %d pixels across has the order %.2f", side, s.Order)
		}
	}
}

func TestEnergyIsTheSquaredSlope(t *testing.T) {
	for _, slope := range []float64{2, 5} {
		m := mapped(picture(30, 30, func(x, y float64) float64 { return 128 + slope*(0.6*x+0.8*y) }))
		for _, i := range []int{0, 15*30 + 15} {
			if got := float64(m.Energy[i]); math.Abs(got/(slope*slope)-1) > 0.35 {
				t.Errorf("slope %v: energy %v at pixel %d", slope, got, i)
			}
		}
	}
}

func TestMapAtAnySizeAndOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, window := range []float64{avs.MinWindow, 3, avs.MaxWindow} {
		mapper := must(avs.NewMapper(avs.Default(), window))
		for _, size := range [][2]int{{3, 3}, {3, 40}, {40, 6}, {7, 7}, {8, 300}, {49, 50}} {
			img := picture(size[0], size[1], func(x, y float64) float64 { return 128 + 90*wave(x, y, 30, 12) })
			runtime.GOMAXPROCS(1)
			one := must(mapper.Map(img))
			runtime.GOMAXPROCS(3)
			if many := must(mapper.Map(img)); !slices.Equal(one.Energy, many.Energy) || !slices.Equal(one.Angle, many.Angle) {
				t.Errorf("window %v, size %v: the maps differ, or hold NaN", window, size)
			}
			if s := must(one.Summarise(orientation.Region{})); data.AngleError(s.Angle, 30) > 8 {
				t.Errorf("window %v, size %v: angle %v", window, size, s.Angle)
			}
		}
	}
}
