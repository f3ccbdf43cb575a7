package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/striate/striate/cmd/cli"
	"github.com/striate/striate/train"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns what the command prints.
func run(t *testing.T, args string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(registry(), strings.Fields(args), nil, &stdout, &stderr); code != 0 {
		t.Fatalf("%s: exit %d: %s", args, code, &stderr)
	}
	return stdout.Bytes()
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	contents, err := os.ReadFile(path)
	check(t, err)
	return contents
}

func TestEveryVerb(t *testing.T) {
	t.Chdir(t.TempDir())
	run(t, "train -model motion -out whole")

	t.Run("resume", resumesBitForBit)
	t.Run("eval", func(t *testing.T) {
		var score train.Metrics
		check(t, json.Unmarshal(run(t, "eval -weights whole -data dots -n 1000 -json"), &score))
		if score.Accuracy < 0.99 {
			t.Errorf("the accuracy is only %v", score.Accuracy)
		}
	})
	t.Run("text", func(t *testing.T) {
		for args, want := range map[string]string{
			"models motion":                            "lion 0.003",
			"inspect whole":                            "optimizer lion",
			"probe -weights whole":                     "pool [32]",
			"plot whole -format svg":                   "confusion.svg",
			"train -init whole -n 20 -set min_steps=0": "saved motion",
			"train -model avs -optimizer lion -n 9 -epochs 1 -set min_steps=0": "saved avs",
		} {
			if got := strings.Join(strings.Fields(string(run(t, args))), " "); !strings.Contains(got, want) {
				t.Errorf("%s: no %q in %s", args, want, got)
			}
		}
	})
	t.Run("onnx", exportsToONNX)
}

// resumesBitForBit stops a repeat of the run within an epoch, and finishes it with the command.
func resumesBitForBit(t *testing.T) {
	job, err := registry().ReadJob("whole/config.json")
	check(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = job.Run(ctx, "broken", func(trainer *train.Trainer) {
		if done, _ := trainer.Progress(); done == 333 {
			interrupt()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the run was not interrupted: %v", err)
	}
	run(t, "train -resume broken")
	run(t, "export -weights whole -o a.json")
	run(t, "export -weights broken -o b.json")
	if !bytes.Equal(read(t, "a.json"), read(t, "b.json")) {
		t.Error("the resumed run has other weights than the unbroken one")
	}
}

// exportsToONNX compares ONNX Runtime's answer with the model's, if STRIATE_PYTHON names a Python that has it.
func exportsToONNX(t *testing.T) {
	run(t, "export -weights whole -o motion.onnx")
	if !bytes.Contains(read(t, "motion.onnx"), []byte("Sigmoid")) {
		t.Error("the file has no sigmoid")
	}
	python := os.Getenv("STRIATE_PYTHON")
	if python == "" {
		return
	}
	dots, err := Dots{n: 1, seed: 7}.Image(0)
	check(t, err)
	pixels := make([]byte, len(dots.Pix))
	for i := range pixels {
		pixels[i] = dots.Plane(i % 3)[i/3]
	}
	check(t, os.WriteFile("dots.ppm", append([]byte("P6 20 20 255\n"), pixels...), 0o666))
	const script = `
import numpy, onnxruntime
frames = numpy.fromfile("dots.ppm", numpy.uint8)[-20 * 20 * 3:].reshape(1, 20, 20, 3)
session = onnxruntime.InferenceSession("motion.onnx")
print(session.run(["probabilities"], {session.get_inputs()[0].name: frames})[0][0].tolist())`
	printed, err := exec.CommandContext(t.Context(), python, "-c", script).Output()
	check(t, err)
	var theirs []float64
	var ours struct{ Values []float64 }
	check(t, json.Unmarshal(printed, &theirs))
	check(t, json.Unmarshal(run(t, "probe -weights whole -image dots.ppm -json probabilities"), &ours))
	for class := range 8 {
		if math.Abs(theirs[class]-ours.Values[class]) > 1e-4 {
			t.Fatalf("ONNX Runtime gives %v, and striate %v", theirs, ours.Values)
		}
	}
}
