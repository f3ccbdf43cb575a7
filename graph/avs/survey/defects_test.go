package survey

import (
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/graph/avs"
)

var tune = flag.Bool("tune", false, "rank the settings of the finder of defects, on generated fields")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func mapOf(img *data.Image) *orientation.Map {
	return must(must(avs.NewMapper(avs.DefaultField(), 0)).MapArrays(img, orientation.Angles))
}

// nematic draws noise smeared along a director field, and lists the field's defects. These are the zeros of a sum of
// random waves, whose phase is twice the angle. Their spacing, the grain, the blur, the noise, the cores' darkness and
// the unevenness of the density vary.
func nematic(seed uint64) (*data.Image, []orientation.Defect) {
	const side = 256
	r := rand.New(rand.NewPCG(seed, 22))
	z, wavelength := make([]complex128, side*side), 50+100*r.Float64()
	for range 24 {
		fineness := 0.4 * math.Pow(8, r.Float64())
		k := cmplx.Rect(2*math.Pi/wavelength*fineness, 2*math.Pi*r.Float64())
		start, step := cmplx.Rect(1/math.Sqrt(24*fineness), 2*math.Pi*r.Float64()), cmplx.Rect(1, real(k))
		for y := range side {
			wave := start * cmplx.Rect(1, imag(k)*float64(y))
			for x := range side {
				z[y*side+x], wave = z[y*side+x]+wave, wave*step
			}
		}
	}
	var defects []orientation.Defect
	along, grains := make([]complex128, len(z)), make([]float64, len(z))
	for i := range z {
		along[i], grains[i] = cmplx.Rect(1, -cmplx.Phase(z[i])/2), r.NormFloat64()
		if x, y := i%side, i/side; x+1 < side && y+1 < side {
			turn, square := 0.0, []int{i, i + side, i + side + 1, i + 1, i}
			for k := range 4 {
				turn += cmplx.Phase(z[square[k+1]] / z[square[k]])
			}
			if at := (region.Point{X: float64(x + 1), Y: float64(y + 1)}); math.Abs(turn) > 1 {
				defects = append(defects, orientation.Defect{Point: at, Charge: math.Copysign(0.5, turn)})
			}
		}
	}
	grain, reach, noise, core := 1+2*r.Float64(), 8+r.IntN(16), math.Pow(0.02, r.Float64()), 0.3*r.Float64()
	values, uneven := make([]float32, len(z)), 0.5*r.Float64()
	for i := range values {
		sum := 0.0
		for _, way := range []complex128{along[i], -along[i]} {
			p := complex(float64(i%side)+0.5, float64(i/side)+0.5)
			for k := 0; k < reach && min(real(p), imag(p)) >= 0 && max(real(p), imag(p)) < side; k++ {
				if next := along[int(imag(p))*side+int(real(p))]; real(next*cmplx.Conj(way)) < 0 {
					way = -next
				} else {
					way = next
				}
				sum, p = sum+grains[int(imag(p)/grain)*side+int(real(p)/grain)], p+way
			}
		}
		texture := 4 + sum/math.Sqrt(2*float64(reach)*grain)
		density := 1 + uneven*math.Sin(3*real(z[i%side*side+i/side])) // transposed, and so unrelated to the angles
		values[i] = float32(texture * density * math.Tanh(cmplx.Abs(z[i])/core))
	}
	for _, step := range slices.Repeat([]int{1, side}, r.IntN(4)) { // Each adds 1/2 to the blur's variance.
		sharp := slices.Clone(values)
		for i := step; i < len(values)-step; i++ {
			values[i] = (sharp[i-step] + 2*sharp[i] + sharp[i+step]) / 4
		}
	}
	for i := range values {
		values[i] += float32(noise * r.NormFloat64())
	}
	return data.FromFloats(side, side, 1, values), defects
}

// A score counts true defects, detections, and the detections that are within 15 pixels of a true one of their sign.
// Each is matched once, nearest first. Only what lies 20 pixels inside the image counts.
type score struct{ truths, detections, right int }

func (s *score) add(m *orientation.Map, truths, found []orientation.Defect) {
	inner := func(all []orientation.Defect) []orientation.Defect {
		return slices.DeleteFunc(slices.Clone(all), func(d orientation.Defect) bool {
			return min(d.X, d.Y, float64(m.Width)-d.X, float64(m.Height)-d.Y) < 20
		})
	}
	truths, found = inner(truths), inner(found)
	type pair struct {
		truth, found int
		distance     float64
	}
	var pairs []pair
	for i, a := range truths {
		for k, b := range found {
			if distance := math.Hypot(a.X-b.X, a.Y-b.Y); a.Charge == b.Charge && distance <= 15 {
				pairs = append(pairs, pair{i, k, distance})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
	s.truths, s.detections = s.truths+len(truths), s.detections+len(found)
	for _, p := range pairs {
		if truths[p.truth].Charge != 0 && found[p.found].Charge != 0 {
			truths[p.truth].Charge, found[p.found].Charge, s.right = 0, 0, s.right+1
		}
	}
}

func (s score) f1() float64 { return 2 * float64(s.right) / float64(s.truths+s.detections) }

func (s score) String() string {
	return fmt.Sprintf("found %d of %d, with %d false: F1 %.3f", s.right, s.truths, s.detections-s.right, s.f1())
}

func whiteNoise(seed uint64) *data.Image {
	r, values := rand.New(rand.NewPCG(seed, 23)), make([]float32, 320*320)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return data.FromFloats(320, 320, 1, values)
}

func TestDefectsOfGeneratedFields(t *testing.T) {
	var s score
	for seed := range uint64(4) {
		img, truths := nematic(100 + seed)
		m := mapOf(img)
		s.add(m, truths, orientation.DefaultDefectFinder().Find(m))
	}
	inNoise := orientation.DefaultDefectFinder().Find(mapOf(whiteNoise(100)))
	if t.Log(s); s.f1() < 0.65 || len(inNoise) > 4 {
		t.Errorf("%v, and %d in noise", s, len(inNoise))
	}
}

func TestDefectsOfARealNematic(t *testing.T) {
	const dir = "../../../../shared/data/fields/nematic/"
	text, err := os.ReadFile(dir + "defects.txt")
	if err != nil {
		t.Skip(err)
	}
	var truths []orientation.Defect
	for _, row := range must(csv.NewReader(strings.NewReader(string(text))).ReadAll())[1:] {
		var d orientation.Defect
		must(fmt.Sscan(strings.Join(row, " "), &d.X, &d.Y, &d.Charge))
		d.X, d.Y = d.X+0.5, d.Y+0.5
		truths = append(truths, d)
	}
	var s score
	m := mapOf(must(data.Read(dir + "fluorescence.tif")))
	found := orientation.DefaultDefectFinder().Find(m)
	s.add(m, truths, found)
	t.Logf("%v; %d more lie within 20 pixels of the edge", s, len(found)-s.detections)
	// OrientationJ finds 163 in 308 detections. Those of ours at the edge are counted as false here.
	if s.right <= 163 || len(found)-s.right >= 308-163 {
		t.Error("it is no better than OrientationJ")
	}
}

// The same defects are found in other units, beside an invalid pixel, and on a ramp as steep as the fibres.
func TestDefectsDoNotDependOnShading(t *testing.T) {
	img, _ := nematic(8)
	m, values := mapOf(img), make([]float32, img.Width*img.Height)
	want := orientation.DefaultDefectFinder().Find(m)
	for y := range img.Height {
		row := values[y*img.Width:][:img.Width]
		img.Row(row, 0, y, 0)
		for x := range row {
			row[x] = 1e-9 * (row[x] + float32(x))
		}
	}
	values[100*img.Width+100] = float32(math.NaN())
	m.Image = data.FromFloats(img.Width, img.Height, 1, values)
	var s score
	if s.add(m, want, orientation.DefaultDefectFinder().Find(m)); !(s.f1() > 0.95) {
		t.Error(s)
	}
}

// TestTuneDefects ranks settings on 24 generated fields and 2 images of noise.
func TestTuneDefects(t *testing.T) {
	if !*tune {
		t.Skip("it runs with -tune")
	}
	scores := map[orientation.DefectFinder]score{}
	for seed := range uint64(26) {
		img, truths := whiteNoise(seed), []orientation.Defect(nil)
		if seed < 24 {
			img, truths = nematic(seed)
		}
		m := mapOf(img)
		for i := range 3 * 4 * 3 * 2 {
			f := orientation.DefaultDefectFinder()
			f.Smoothing = []float64{2, 3, 4}[i%3]
			f.Slopes = []float64{0, 10, 30, 100}[i/3%4]
			f.Detail = []float64{0, 1.5, 3}[i/12%3]
			f.Strength = []float64{0.03, 0.1}[i/36]
			s := scores[f]
			s.add(m, truths, f.Find(m))
			scores[f] = s
		}
	}
	var lines []string
	for f, s := range scores {
		lines = append(lines, fmt.Sprintf("%.4f %+v %v", s.f1(), f, s))
	}
	slices.Sort(lines)
	t.Log("the best come last:\n" + strings.Join(lines, "\n"))
}
