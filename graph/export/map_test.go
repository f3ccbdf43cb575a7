package export

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/npy"
)

// floats returns an image's values, changed one by one, as a deep image.
func floats(img *data.Image, change func(v float32, x, y, c int) float32) *data.Image {
	values := make([]float32, img.Channels*img.Height*img.Width)
	for i := range img.Channels * img.Height {
		row, y, c := values[i*img.Width:][:img.Width], i%img.Height, i/img.Height
		img.Row(row, c, y, 0)
		for x, v := range row {
			row[x] = change(v, x, y, c)
		}
	}
	return data.FromFloats(img.Width, img.Height, img.Channels, values)
}

func unchanged(v float32, _, _, _ int) float32 { return v }

// mapSamples are batches of float images: grey and colour, with odd and even margins, and with holes.
func mapSamples() (samples []sample) {
	r, nan := rand.New(rand.NewPCG(1, 2)), float32(math.NaN())
	changes := []func(v float32, x, y, c int) float32{
		unchanged,
		func(v float32, _, _, _ int) float32 { return 1e-3*v - 7 },
		func(v float32, _, _, _ int) float32 { return -1e21 * v },
		func(v float32, x, y, c int) float32 {
			if x > 2*y+9 || r.IntN(50*(c+1)) == 0 {
				return nan
			}
			return v
		},
	}
	for i, size := range [][2]int{{3, 3}, {32, 64}, {45, 71}, {31, 34}, {150, 4}} {
		batches := map[int][]*data.Image{}
		for j, img := range awkward(r, size[0], size[1]).images {
			batches[img.Channels] = append(batches[img.Channels], floats(img, changes[(i+j)%len(changes)]))
		}
		samples = append(samples, sample{fmt.Sprint("grey ", size), batches[1]}, sample{fmt.Sprint(size), batches[3]})
	}
	add := func(name string, img *data.Image) {
		samples = append(samples, sample{name, []*data.Image{floats(img, unchanged)}})
	}
	add("all invalid", data.FromFloats(5, 4, 1, slices.Repeat([]float32{nan}, 20)))
	add("several tiles", drawn(1101, 40, 1, func(x, y, _ int) int { return (x*x/300+3*y)%23*9 + r.IntN(20) }))
	micrographs := data.Micrographs(4, 5)
	if *photos != "" {
		micrographs = data.Micrographs(100, 5)
		for _, path := range must(filepath.Glob(filepath.Join(*photos, "*"))) {
			if img, err := data.Read(path); err == nil && img.Width*img.Height <= 1<<21 {
				add(path, img)
			}
		}
	}
	for i := range micrographs.Len() {
		add(fmt.Sprint("micrograph ", i), must(micrographs.Image(i)))
	}
	return samples
}

// gap is the distance between two values, of which both or neither must be NaN.
func gap(a, b float32) float64 {
	if a != a && b != b {
		return 0
	}
	return math.Abs(float64(a - b))
}

// mapsAgree checks that ONNX Runtime maps as an [avs.Mapper] does. Where a vector is next to nothing, as on flat
// ground, rounding turns it, so angles with a confidence under 0.01 are passed over.
func mapsAgree(t *testing.T, m *avs.Field, samples []sample) {
	t.Helper()
	s := runONNX(t, encoded(t, m), samples)
	var pixels, turned, images int
	var confidenceGap, lengthGap, sureGap float64
	for i, sample := range samples {
		angles, confidence := s.output(t, i, "angle"), s.output(t, i, "confidence")
		lengths, origins := s.output(t, i, "lengths"), s.output(t, i, "origin")
		for n, img := range sample.images {
			want := must(m.Map(img))
			if at := want.Cells.Bounds.Min; origins[2*n] != float32(at.Y) || origins[2*n+1] != float32(at.X) {
				t.Fatalf("%s, image %d: the cells start at %v, not %v", sample.name, n, origins[2*n:][:2], at)
			}
			for j, length := range want.Cells.Lengths {
				lengthGap = max(lengthGap, gap(lengths[n*len(want.Cells.Lengths)+j], length)/float64(1+length))
			}
			for j, angle := range want.Angle {
				got := angles[n*len(want.Angle)+j]
				off := data.AngleError(float64(got), float64(angle))
				if off > 0.1 && !(want.Confidence[j] < 0.01) || got < 0 || got >= 180 {
					turned++
				}
				if want.Confidence[j] > 0.5 {
					sureGap = max(sureGap, off)
				}
				confidenceGap = max(confidenceGap, gap(confidence[n*len(want.Angle)+j], want.Confidence[j]))
			}
			if !(confidenceGap <= 1e-4 && lengthGap <= 1e-3) {
				t.Fatalf("%s, image %d: the confidence differs by %.2g, and the lengths by %.2g",
					sample.name, n, confidenceGap, lengthGap)
			}
			pixels, images = pixels+len(want.Angle), images+1
		}
	}
	t.Logf("%d images: confidence within %.2g, lengths within %.2g; %d of %d angles differ by over 0.1°; "+
		"where the confidence is over 0.5, by up to %.2g°", images, confidenceGap, lengthGap, turned, pixels, sureGap)
	if turned > pixels/1000 {
		t.Error("too many angles differ")
	}
}

func TestMapAgrees(t *testing.T) {
	interpreter(t)
	t.Run("builtin", func(t *testing.T) { mapsAgree(t, avs.DefaultField(), mapSamples()) })
	t.Run("other settings", func(t *testing.T) {
		s := avs.FieldDefaults()
		s.Thresholds, s.Somas, s.Neuron = []int{50}, 4, "convolution"
		s.Coarse, s.Fine, s.Depth = []int{1, 2, 1}, []int{2, 1}, 1
		m := must(avs.NewField(s, nil, 1))
		m.Spec().Input.Channel = 2
		mapsAgree(t, m, mapSamples()[:10])
	})
}

func TestMapTakesInfinityAsInvalidAndRefusesWrongShapes(t *testing.T) {
	with := func(hole float64) []*data.Image {
		return []*data.Image{floats(waves(1), func(v float32, x, y, _ int) float32 {
			return map[bool]float32{false: v, true: float32(hole)}[x == y]
		})}
	}
	s := runONNX(t, encoded(t, avs.DefaultField()), []sample{
		{"NaN", with(math.NaN())}, {"infinity", with(math.Inf(-1))},
		{"2x9", []*data.Image{data.FromFloats(2, 9, 1, make([]float32, 18))}},
		{"RGBA", []*data.Image{data.FromFloats(5, 5, 4, make([]float32, 100))}},
	})
	if !slices.EqualFunc(s.output(t, 0, "angle"), s.output(t, 1, "angle"),
		func(a, b float32) bool { return gap(a, b) == 0 }) {
		t.Error("infinity is not as NaN")
	}
	for i, want := range map[int]string{2: "at least 3x3", 3: "1 or 3 channels"} {
		if message, _ := s.read(i, "error"); !strings.Contains(string(message), want) {
			t.Errorf("the error is %q, not %q", message, want)
		}
	}
}

func TestTheDocsPythonFindsAKnownAngle(t *testing.T) {
	python, dir := interpreter(t), t.TempDir()
	page := strings.ReplaceAll(string(must(os.ReadFile("../../docs/export.md"))), "\r", "")
	code := regexp.MustCompile("(?s)## The orientation map.*?```python\n(.*?)```").FindStringSubmatch(page)[1]
	if err := Save(avs.DefaultField(), filepath.Join(dir, "map.onnx")); err != nil {
		t.Fatal(err)
	}
	const width, height, angle = 201, 150, 120.0
	sin, cos := math.Sincos(angle * math.Pi / 180)
	values := make([]float32, width*height)
	for i := range values {
		values[i] = float32(math.Exp(2 * math.Sin((float64(i%width)*sin+float64(i/width)*cos)/2)))
	}
	file := must(os.Create(filepath.Join(dir, "fibres.npy")))
	if err := errors.Join(npy.Write(file, []int{height, width}, values), file.Close()); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(python, "-c", code)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	var got float64
	if _, unread := fmt.Sscan(string(out), &got); err != nil || unread != nil || data.AngleError(got, angle) > 2 {
		t.Errorf("it printed %s, not %v: %v", out, angle, err)
	}
}

func TestBioimageIOPassesItsOwnTest(t *testing.T) {
	needModule(t, "bioimageio.core")
	dir := t.TempDir()
	for name, choices := range map[string]BioimageIO{
		"grey.zip": {}, "rgb.zip": {RGB: true, Authors: []string{`a: "b" #c`, "猫"}, License: "CC-BY-4.0"},
	} {
		if err := choices.Save(avs.DefaultField(), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	want := `{"grey": [[], null], "rgb": [["a: \"b\" #c", "\u732b"], "CC-BY-4.0"]}`
	if got := strings.TrimSpace(string(python(t, "test_packages.py", dir))); got != want {
		t.Errorf("the authors and licences are %s", got)
	}
}
