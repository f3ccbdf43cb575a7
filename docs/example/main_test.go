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
	run(t, "train -model energy -optimizer lion -n 400 -epochs 20 -lr 0.02 -set cells=6 -out whole")

	t.Run("resume", resumesBitForBit)
	t.Run("eval", func(t *testing.T) {
		var score train.Metrics
		check(t, json.Unmarshal(run(t, "eval -weights whole -data gratings -n 300 -json"), &score))
		if score.Accuracy < 0.5 {
			t.Errorf("the accuracy is %v, where chance is 0.25", score.Accuracy)
		}
	})
	t.Run("text", func(t *testing.T) {
		for args, want := range map[string]string{
			"models energy":                                   "lion 0.005",
			"inspect whole":                                   "optimizer lion",
			"probe -weights whole":                            "energy [6]",
			"plot whole -format svg":                          "readout.svg",
			"train -init whole -n 20":                         "saved energy",
			"train -model avs -optimizer lion -n 9 -epochs 1": "saved avs",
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
		if done, _ := trainer.Progress(); done == 33 {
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
	run(t, "export -weights whole -o energy.onnx")
	if !bytes.Contains(read(t, "energy.onnx"), []byte("Conv")) {
		t.Error("the file has no convolution")
	}
	python := os.Getenv("STRIATE_PYTHON")
	if python == "" {
		return
	}
	const side = 32
	stripes := make([]byte, side*side)
	for i := range stripes {
		stripes[i] = byte(100 + 10*((i/side+2*(i%side))%7))
	}
	check(t, os.WriteFile("stripes.pgm", append([]byte("P5 32 32 255\n"), stripes...), 0o666))
	const script = `
import numpy, onnxruntime
grey = numpy.fromfile("stripes.pgm", numpy.uint8)[-32 * 32:].reshape(1, 32, 32, 1)
session = onnxruntime.InferenceSession("energy.onnx")
print(session.run(["probabilities"], {session.get_inputs()[0].name: grey.repeat(3, 3)})[0][0].tolist())`
	printed, err := exec.CommandContext(t.Context(), python, "-c", script).Output()
	check(t, err)
	var theirs []float64
	var ours struct{ Values []float64 }
	check(t, json.Unmarshal(printed, &theirs))
	check(t, json.Unmarshal(run(t, "probe -weights whole -image stripes.pgm -json probabilities"), &ours))
	for class := range 4 {
		if math.Abs(theirs[class]-ours.Values[class]) > 1e-4 {
			t.Fatalf("ONNX Runtime gives %v, and striate %v", theirs, ours.Values)
		}
	}
}
