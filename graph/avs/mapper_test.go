package avs_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph/avs"
)

var mapper = sync.OnceValue(func() *avs.Mapper { return must(avs.NewMapper(avs.DefaultField(), 0)) })

func mapped(img *data.Image) *orientation.Map { return must(mapper().Map(img)) }

func summarised(img *data.Image) orientation.Summary {
	return must(must(mapper().MapArrays(img, 0)).Summarise(orientation.Region{}))
}

func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}

func valuesOf(img *data.Image) []float32 {
	values := make([]float32, img.Channels*img.Width*img.Height)
	for i := range img.Channels * img.Height {
		img.Row(values[i*img.Width:][:img.Width], i/img.Height, i%img.Height, 0)
	}
	return values
}

func checkRings(t *testing.T, img *data.Image) {
	m, centre := mapped(img.Stretched()), float64(img.Width-1)/2
	var errs []float64
	for i, angle := range m.Angle {
		if m.Energy[i] > 20 {
			radial := math.Atan2(centre-float64(i/m.Width), float64(i%m.Width)-centre) * 180 / math.Pi
			errs = append(errs, data.AngleError(float64(angle), 90+radial))
		}
	}
	s := must(m.Summarise(orientation.Region{}))
	low, high := 180*slices.Min(s.Histogram), 180*slices.Max(s.Histogram)
	t.Logf("median error %.2f, histogram from %.2f to %.2f of uniform", median(errs), low, high)
	if median(errs) > 1.2 || len(s.Peaks) > 0 || s.Order > 0.02 || high > 1.25 {
		t.Errorf("median error %.2f, peaks %v, order %.3f", median(errs), s.Peaks, s.Order)
	}
}

func checkPeaks(t *testing.T, img *data.Image, want ...float64) {
	t.Helper()
	peaks := summarised(img).Peaks
	t.Logf("peaks %.2f", peaks)
	for _, angle := range want {
		near := func(p orientation.Peak) bool { return data.AngleError(p.Angle, angle) < 3 }
		if len(peaks) != len(want) || !slices.ContainsFunc(peaks, near) {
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

func TestStripesGetTheirAngle(t *testing.T) {
	worst := 0.0
	for _, period := range []float64{5, 10, 40} {
		for angle := 2.0; angle < 45; angle += 8 {
			s := summarised(picture(160, 160, func(x, y float64) float64 { return 128 + 90*wave(x, y, angle, period) }))
			worst = max(worst, data.AngleError(s.Angle, angle))
		}
	}
	if t.Logf("worst error %.2f", worst); worst > 0.6 {
		t.Fail()
	}
}

func TestPatternsAtTwoScales(t *testing.T) {
	both := func(x, y float64) float64 { return 128 + 60*wave(x, y, 20, 7) + 60*wave(x, y, 100, 70) }
	checkPeaks(t, picture(400, 400, both), 20, 100)
	checkPeaks(t, picture(1500, 300, both), 20, 100) // in two tiles
	checkPeaks(t, must(data.Read(shared(t, "textures/orientationj/synthetic_wave_512.tif"))), 60, 150)
}

func TestFineStripesHaveNoAlias(t *testing.T) {
	for _, period := range []float64{3.6, 4.3, 5.5, 7, 8.4, 11} {
		for _, angle := range []float64{3, 20, 41} {
			stripes := func(x, y float64) float64 { return 128 + 90*wave(x, y, angle, period) }
			checkPeaks(t, picture(200, 160, stripes), angle)
		}
	}
}

func checkLargestPeak(t *testing.T, img *data.Image, want float64) {
	t.Helper()
	peaks := summarised(img).Peaks
	if t.Logf("peaks %.2f", peaks); len(peaks) == 0 || data.AngleError(peaks[0].Angle, want) > 2 {
		t.Errorf("want %v first", want)
	}
}

func TestMapAgreesWithOrientationJ(t *testing.T) {
	dir := shared(t, "textures/orientationj")
	reference := func(name string) []float32 {
		return valuesOf(must(data.Read(filepath.Join(dir, "reference", "collagen-"+name+".tif"))))
	}
	m, mask := mapped(must(data.Read(filepath.Join(dir, "collagen.tif")))), reference("mask")
	var angles, coherencies []float64
	theirs := reference("orientation")
	for i, coherency := range reference("coherency") {
		if mask[i] > 0 {
			coherencies = append(coherencies, math.Abs(float64(coherency-m.Coherency[i])))
		}
		if mask[i] > 0 && coherency > 0.5 {
			angles = append(angles, data.AngleError(float64(theirs[i]), float64(m.Angle[i])))
		}
	}
	t.Logf("median difference: angle %.2f, coherency %.5f", median(angles), median(coherencies))
	if median(angles) > 6 || median(coherencies) > 0.002 {
		t.Fail()
	}
}

// fibreMat draws n straight fibres, 100 pixels long, that wrap round a square, and returns their order parameter.
// zoom enlarges the drawing.
func fibreMat(n int, spread, noise, width float64, zoom int, seed uint64) (*data.Image, float64) {
	side, r := 384*zoom, rand.New(rand.NewPCG(seed, 0))
	cover, reach := make([]float64, side*side), (51+int(width))*zoom
	var z complex128
	for range n {
		heading := cmplx.Rect(1, (30+spread*r.NormFloat64())*math.Pi/180)
		x0, y0 := zoom*r.IntN(384), zoom*r.IntN(384)
		z += heading * heading
		for dy := -reach; dy <= reach; dy++ {
			for dx := -reach; dx <= reach; dx++ {
				p := complex(float64(dx), float64(-dy)) * cmplx.Conj(heading)
				if across := float64(zoom)*width/2 - math.Abs(imag(p)); across > -0.5 {
					at := (y0+dy+side)%side*side + (x0+dx+side)%side
					cover[at] = max(cover[at], min(1, 0.5+across, 0.5+50*float64(zoom)-math.Abs(real(p))))
				}
			}
		}
	}
	img := data.NewImage(side, side, 1)
	for i, c := range cover {
		img.Pix[i] = level(50 + 150*c + noise*r.NormFloat64())
	}
	return img, cmplx.Abs(z) / float64(n)
}

func TestOrderParameterOfKnownFibres(t *testing.T) {
	for _, n := range []int{25, 85, 225} {
		worst := 0.0
		for i, spread := range []float64{0, 10, 20, 30, 45, 90} {
			img, want := fibreMat(n, spread, float64(i%2*10), 2, 1, uint64(n+i))
			worst = max(worst, math.Abs(summarised(img).Order-want))
		}
		if t.Logf("%d fibres: worst error %.3f", n, worst); worst > 0.05 {
			t.Fail()
		}
	}
}

func TestOrderParameterNeedsNoScale(t *testing.T) {
	// The square ends of a wide fibre count as edges, which lowers the order of stubby ones.
	for width, within := range map[float64]float64{1: 0.05, 4: 0.05, 12.5: 0.1} {
		var orders []float64
		for _, zoom := range []int{1, 2, 4} {
			img, _ := fibreMat(25, 25, 10, width, zoom, 1)
			orders = append(orders, summarised(img).Order)
		}
		t.Logf("%v pixels wide, and twice and four times: %.3f", width, orders)
		if !(slices.Max(orders)-slices.Min(orders) < within) {
			t.Fail()
		}
	}
}

func TestUnevenLightAndFaintStructure(t *testing.T) {
	img, want := fibreMat(100, 90, 5, 2, 1, 1)
	values := valuesOf(img)
	for i, v := range values {
		x := float64(i % img.Width)
		values[i] = v*float32(math.Exp(x/80)) + 30*float32(x)
	}
	values[1000] = 1e9
	if got := summarised(data.FromFloats(img.Width, img.Height, 1, values)).Order; !(math.Abs(got-want) < 0.05) {
		t.Errorf("order %.3f, drawn %.3f", got, want)
	}
}

func compressed(img *data.Image, quality int) *data.Image {
	var file bytes.Buffer
	must(0, jpeg.Encode(&file, img.Standard(), &jpeg.Options{Quality: quality}))
	return data.FromImage(must(jpeg.Decode(&file)))
}

func TestNoiseHasNoOrientation(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	noise := func(side int, sigma float64, passes int) *data.Image {
		values := make([]float64, side*side)
		for i := range values {
			values[i] = r.NormFloat64()
		}
		for range passes { // of (1, 1) along each axis
			for _, step := range []int{1, side} {
				for i := range len(values) - step {
					values[i] = (values[i] + values[i+step]) / 2
				}
			}
		}
		return picture(side-passes, side-passes, func(x, y float64) float64 {
			middle := float64(side-passes-1) / 2
			return 101 + sigma*math.Sqrt(float64(1+3*passes))*values[int(middle-y)*side+int(middle+x)]
		})
	}
	check := func(name string, img *data.Image) {
		if s := summarised(img); !math.IsNaN(s.Order) || len(s.Peaks) > 0 {
			t.Errorf("%s, %d pixels across: order %.2f, length %.0f", name, img.Width, s.Order, s.Length)
		}
	}
	for side := 12; side < 100; side += 11 {
		check("white", noise(side, 10, 0))
	}
	for _, sigma := range []float64{0, 0.5, 3, 40} {
		check("white", noise(300, sigma, 0))
	}
	for _, passes := range []int{2, 8, 40} {
		check("correlated", noise(300, 15, passes))
	}
}

// JPEG that has all but flattened noise leaves stripes of its own, a level or two deep, which are sometimes measured.
func TestFlattenedNoiseSeldomHasOrientation(t *testing.T) {
	r, measured, total := rand.New(rand.NewPCG(1, 2)), 0, 0
	for _, c := range []struct{ quality, sigma int }{
		{30, 5}, {30, 10}, {50, 2}, {50, 3}, {50, 5}, {75, 1}, {75, 2}, {75, 3}, {85, 1}, {85, 2},
	} {
		for range 10 {
			noise := picture(256, 256, func(_, _ float64) float64 { return 101 + float64(c.sigma)*r.NormFloat64() })
			if total++; !math.IsNaN(summarised(compressed(noise, c.quality)).Order) {
				measured++
			}
		}
	}
	if t.Logf("%d of %d were measured", measured, total); 8*measured > total {
		t.Fail()
	}
}

func TestFaintOrSmallStructureIsNotNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	checkLargestPeak(t, picture(300, 200, func(x, y float64) float64 {
		if math.Hypot(x, y) < 30 {
			return 100 + 90*wave(x, y, 70, 9) + 10*r.NormFloat64()
		}
		return 100 + 10*r.NormFloat64()
	}), 70)
	for _, period := range []float64{8, 11} { // Faint stripes along an axis are real, even at JPEG's own pitch.
		stripes := func(x, y float64) float64 { return 101 + 8*wave(x, y, 90, period) + r.NormFloat64() }
		checkPeaks(t, compressed(picture(256, 200, stripes), 50), 90)
	}
	for _, period := range []float64{8, 16, 24} {
		grid := func(x, y float64) float64 { return 101 + 6*max(wave(x, y, 0, period), wave(x, y, 90, period)) }
		checkPeaks(t, picture(200, 200, grid), 0, 90)
	}
}

func TestOneFibreIsMeasuredAlikeInAnyAmountOfNoisyGround(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	sin, cos := math.Sincos(35 * math.Pi / 180)
	for _, side := range []int{200, 1100} {
		s := summarised(picture(side, side, func(x, y float64) float64 {
			inside := min(50-math.Abs(x*cos+y*sin), 2-math.Abs(y*cos-x*sin))
			return 70 + 120*min(max(inside+0.5, 0), 1) + 6*r.NormFloat64()
		}))
		if !(data.AngleError(s.Angle, 35) < 1 && s.Order > 0.95 && math.Abs(s.Length-100) < 15) {
			t.Errorf("%d pixels across: angle %v, order %.2f, length %.0f", side, s.Angle, s.Order, s.Length)
		}
	}
}

func TestRegions(t *testing.T) {
	halves := func(x, y float64) float64 { return 128 + 90*wave(x, y, 90+math.Copysign(60, x), 10) }
	m, right := mapped(picture(200, 100, halves)), picture(200, 100, func(x, _ float64) float64 { return x - 12 })
	left := image.Rect(0, 0, 88, 100)
	for want, region := range map[float64]orientation.Region{30: {Rect: left}, 150: {Mask: right}} {
		if s := must(m.Summarise(region)); data.AngleError(s.Angle, want) > 1 || s.Order < 0.98 || s.Coherency < 0.9 {
			t.Errorf("angle %v, order %v, coherency %v; want the angle %v", s.Angle, s.Order, s.Coherency, want)
		}
	}
	for _, region := range []orientation.Region{{Rect: image.Rect(150, 0, 201, 10)}, {Mask: data.NewImage(5, 5, 1)}} {
		if _, err := m.Summarise(region); err == nil {
			t.Errorf("%v was accepted", region.Rect)
		}
	}
}

func TestTheEdgeOfInvalidPixelsIsNotStructure(t *testing.T) {
	img := picture(200, 150, func(x, y float64) float64 { return 128 + 20*wave(x, y, 30, 12) })
	values := valuesOf(img)
	for i := range values {
		if i%200 > 120 || i%37 == 0 {
			values[i] = float32(math.NaN())
		}
	}
	m := mapped(data.FromFloats(200, 150, 1, values))
	if s := must(m.Summarise(orientation.Region{})); data.AngleError(s.Angle, 30) > 1 || s.Order < 0.97 {
		t.Errorf("angle %v, order %v", s.Angle, s.Order)
	}
	for i, v := range values {
		for _, array := range [][]float32{m.Angle, m.Confidence, m.Coherency, m.Energy} {
			if (v != v) != (array[i] != array[i]) {
				t.Fatalf("pixel %d is %v, but its map is %v", i, v, array[i])
			}
		}
	}
}

func TestAColourChannelThatSeesNothingAbstains(t *testing.T) {
	grey, _ := fibreMat(60, 20, 8, 3, 1, 1)
	grey = grey.Crop(image.Rect(0, 0, 150, 150))
	green := data.NewImage(150, 150, 3)
	copy(green.Plane(1), grey.Plane(0))
	want, got := summarised(grey), summarised(green)
	if math.Abs(got.Angle-want.Angle) > 0.05 || math.Abs(got.Order-want.Order) > 0.002 {
		t.Errorf("in green %v and %v, in grey %v and %v", got.Angle, got.Order, want.Angle, want.Order)
	}
}

// sameAngles compares the angles that are sure, at pixels that move gives, after turning them.
func sameAngles(t *testing.T, a, b *orientation.Map, move func(x, y int) (int, int), turn func(float64) float64) {
	t.Helper()
	for i, angle := range a.Angle {
		x, y := move(i%a.Width, i/a.Width)
		if x < 0 {
			continue
		}
		j := y*b.Width + x
		if math.Abs(float64(a.Confidence[i]-b.Confidence[j])) > 1e-3 ||
			a.Confidence[i] > 0.5 && data.AngleError(turn(float64(angle)), float64(b.Angle[j])) > 0.02 {
			t.Fatalf("at %d, %d: %v, %v against %v, %v", x, y, b.Angle[j], b.Confidence[j], angle, a.Confidence[i])
		}
	}
}

func TestMapFollowsTurnsAndMirrors(t *testing.T) {
	mat, _ := fibreMat(150, 40, 12, 3, 1, 1)
	for _, size := range []image.Point{{128, 96}, {101, 70}, {55, 77}} {
		img, w, h := mat.Crop(image.Rectangle{Max: size}), size.X, size.Y
		mirrored, turned := data.NewImage(w, h, 1), data.NewImage(h, w, 1)
		for i, v := range img.Plane(0) {
			mirrored.Pix[i/w*w+w-1-i%w], turned.Pix[(w-1-i%w)*h+i/w] = v, v
		}
		m := mapped(img)
		sameAngles(t, m, mapped(mirrored), func(x, y int) (int, int) { return w - 1 - x, y },
			func(angle float64) float64 { return 180 - angle })
		sameAngles(t, m, mapped(turned), func(x, y int) (int, int) { return y, w - 1 - x },
			func(angle float64) float64 { return angle + 90 })
		a, b := summarised(img), summarised(turned)
		if data.AngleError(a.Angle+90, b.Angle) > 0.011 || math.Abs(a.Order-b.Order) > 1e-5 {
			t.Errorf("%v: %v and %v, turned %v and %v", size, a.Angle, a.Order, b.Angle, b.Order)
		}
	}
}

// A strip of 1,600 pixels takes two tiles, which meet in the middle of a part of it that takes one.
func TestTilesLeaveNoSeam(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	strip := picture(1600, 64, func(x, y float64) float64 {
		return 128 + 30*wave(x, y, 30+x/20, 14) + 30*wave(x, y, 100, 45) + 10*r.NormFloat64()
	})
	middle := func(x, y int) (int, int) {
		if x < 360 || x >= 664 {
			return -1, -1
		}
		return x + 288, y
	}
	part := mapped(strip.Crop(image.Rect(288, 0, 1312, 64)))
	sameAngles(t, part, mapped(strip), middle, func(angle float64) float64 { return angle })
}

func TestAWindowSmoothsOnlyTheAngles(t *testing.T) {
	img, _ := fibreMat(150, 20, 10, 2, 1, 1)
	img = img.Crop(image.Rect(0, 0, 150, 131))
	raw, smooth := mapped(img), must(must(avs.NewMapper(avs.DefaultField(), 5)).Map(img))
	if !slices.Equal(raw.Cells.Lengths, smooth.Cells.Lengths) || !slices.Equal(raw.Confidence, smooth.Confidence) {
		t.Error("the window changes more than the angles")
	}
	var z complex128
	for i, angle := range raw.Angle {
		dx, dy := float64(i%150-70), float64(i/150-60)
		z += cmplx.Rect(float64(raw.Confidence[i])*math.Exp(-(dx*dx+dy*dy)/50), float64(angle)*math.Pi/90)
	}
	if got, want := float64(smooth.Angle[60*150+70]), cmplx.Phase(z)*90/math.Pi; data.AngleError(got, want) > 1 {
		t.Errorf("smoothed %v, want %v", got, want)
	}
}

func TestMapAtAnySizeAndOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, window := range []float64{0, avs.MaxWindow} {
		mapper := must(avs.NewMapper(avs.Default(), window))
		for _, size := range [][2]int{{3, 3}, {3, 40}, {40, 6}, {7, 7}, {8, 300}, {49, 50}} {
			img := picture(size[0], size[1], func(x, y float64) float64 { return 128 + 90*wave(x, y, 30, 12) })
			runtime.GOMAXPROCS(1)
			one := must(mapper.Map(img))
			runtime.GOMAXPROCS(3)
			many := must(mapper.Map(img))
			if !slices.Equal(one.Energy, many.Energy) || !slices.Equal(one.Angle, many.Angle) {
				t.Errorf("window %v, size %v: the maps differ, or hold NaN", window, size)
			}
			s := must(one.Summarise(orientation.Region{}))
			if min(size[0], size[1]) > 7 && data.AngleError(s.Angle, 30) > 8 {
				t.Errorf("window %v, size %v: angle %v", window, size, s.Angle)
			}
		}
	}
}
