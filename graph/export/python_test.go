package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// interpreter returns a Python with numpy, safetensors, onnx and onnxruntime, or skips the test.
func interpreter(t *testing.T) string {
	t.Helper()
	python := os.Getenv("STRIATE_PYTHON")
	if python == "" {
		t.Skip("STRIATE_PYTHON is not set")
	}
	return python
}

// needModule skips the test unless the Python has a module.
func needModule(t *testing.T, module string) {
	t.Helper()
	if exec.Command(interpreter(t), "-c", "import "+module).Run() != nil {
		t.Skip("STRIATE_PYTHON has no", module)
	}
}

// python runs a script of testdata on a folder, and returns what it prints.
func python(t *testing.T, script, dir string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(interpreter(t), filepath.Join("testdata", script), dir)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	return out
}

// A sample is a batch of images of one size, or of rows of numbers.
type sample struct {
	name   string
	images []*data.Image
}

// A session is a folder in which a runtime has run a model on some samples.
type session string

func runONNX(t *testing.T, model []byte, samples []sample) session {
	t.Helper()
	return runScript(t, "run_onnx.py", model, samples)
}

func runScript(t *testing.T, script string, model []byte, samples []sample) session {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, contents []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("model.onnx", model)
	for i, s := range samples {
		if len(s.images) > 0 && s.images[0].Deep() && s.images[0].Height > 1 {
			img := s.images[0]
			write(fmt.Sprintf("%d_%d_%d_%d_%d.floats", i, len(s.images), img.Height, img.Width, img.Channels),
				must(binary.Append(nil, binary.LittleEndian, interleaved(s.images...))))
			continue
		}
		if len(s.images) > 0 && s.images[0].Deep() {
			var numbers []byte
			for _, img := range s.images {
				row := make([]float32, img.Width)
				img.Row(row, 0, 0, 0)
				numbers = must(binary.Append(numbers, binary.LittleEndian, row))
			}
			write(fmt.Sprintf("%d_%d_%d.numbers", i, len(s.images), s.images[0].Width), numbers)
			continue
		}
		var pixels []byte
		width, height := 8, 8
		for _, img := range s.images {
			width, height = img.Width, img.Height
			green, blue := img.Plane(1), img.Plane(2)
			for j, red := range img.Plane(0) {
				pixels = append(pixels, red, green[j], blue[j])
			}
		}
		write(fmt.Sprintf("%d_%d_%d_%d.images", i, len(s.images), height, width), pixels)
	}
	python(t, script, dir)
	return session(dir)
}

func (s session) read(sample int, name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(s), fmt.Sprint(sample, ".", name)))
}

func (s session) output(t *testing.T, sample int, name string) []float32 {
	t.Helper()
	raw, err := s.read(sample, name)
	if err != nil {
		failure, _ := s.read(sample, "error")
		t.Fatalf("sample %d gave no %s: %s", sample, name, failure)
	}
	values := make([]float32, len(raw)/4)
	must(binary.Decode(raw, binary.LittleEndian, values))
	return values
}

func encoded(t *testing.T, m graph.Model) []byte {
	t.Helper()
	var model bytes.Buffer
	if err := writeONNX(&model, m); err != nil {
		t.Fatal(err)
	}
	return model.Bytes()
}

// agree checks that ONNX Runtime answers as [graph.Predict] does.
func agree(t *testing.T, m graph.Model, samples []sample) {
	t.Helper()
	runONNX(t, encoded(t, m), samples).agrees(t, m, samples)
}

func (s session) agrees(t *testing.T, m graph.Model, samples []sample) {
	t.Helper()
	predictor, classes := graph.NewPredictor(m), m.Spec().Classes
	const limit = 1e-4
	var worst, worstAngle float64
	count := 0
	for i, sample := range samples {
		probabilities, confidence := s.output(t, i, "probabilities"), s.output(t, i, "confidence")
		for n, want := range must(predictor.Predict(sample.images...)) {
			gap, angle := math.Abs(float64(confidence[n])-want.Confidence), math.NaN()
			for c, p := range want.Probabilities {
				gap = max(gap, math.Abs(float64(probabilities[n*len(classes)+c]-p)))
			}
			if data.Oriented(classes) {
				angle = float64(s.output(t, i, "angle")[n])
			}
			if !(gap <= limit) || data.AngleError(angle, want.Angle) > 0.1 || angle < 0 || angle >= 180 {
				t.Errorf("%s, image %d: probabilities differ by %.2g, and the angle is %v for %v", sample.name, n, gap,
					angle, want.Angle)
			}
			worst, worstAngle, count = max(worst, gap), max(worstAngle, data.AngleError(angle, want.Angle)), count+1
		}
	}
	t.Logf("%d images: probabilities and confidence within %.2g, angles within %.2g°", count, worst, worstAngle)
}
