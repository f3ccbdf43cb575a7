package cli

import (
	"image/gif"
	"os"
	"strings"
	"testing"
)

func TestEveryVerbOnACorticalMap(t *testing.T) {
	b := scratch(t)
	b.write("photos/a.png", stripes(90, 30))
	const tiny = "train -model lissom -set sheet=12 -set retina=16 -set frames=2 "
	var trained, inspected struct{ Measures map[string]float64 }
	b.decode(tiny+"-n 100 -set eyes=2 -out a", &trained)
	b.decode("inspect a", &inspected)
	if v, ok := trained.Measures["monocular"]; !ok || v != inspected.Measures["monocular"] {
		t.Errorf("train measured %v, and inspect %v", trained, inspected)
	}
	for _, args := range []string{
		"train -init a -n 20 -data photos", "train -config a/config.json -n 5",
		"train -model gcal -set area=0.5 -set frames=1 -n 20 -data photos/a.png",
		"plot a -format svg", "probe -weights a -sweep angle v1/activity", "export -weights a -o a.npz",
		"export -weights a -o a.dot",
	} {
		b.run(0, args)
	}
	file, err := os.Open("a/figures/development.gif")
	b.check(err)
	defer file.Close()
	if film, err := gif.DecodeAll(file); err != nil || len(film.Image) != 3 {
		t.Errorf("the animation does not have three frames: %v", err)
	}
	if _, log := b.run(0, tiny+"-n 600 -set low=0.64"); strings.Count(log, "silent") != 1 {
		t.Errorf("a silent sheet logs %s", log)
	}
	for args, want := range map[string]string{
		"-optimizer adam": "optimizer cannot apply", "-lr 0.1": "lr cannot apply", "-batch 4": "batch cannot apply",
		"-test bars": "without labels", "-holdout 0.1": "without labels", "-set high=0.1": "not above low",
	} {
		if _, got := b.run(2, tiny+args); !strings.Contains(got, want) {
			t.Errorf("%s: %s", args, got)
		}
	}
	if _, got := b.run(1, "export -weights a -o a.onnx"); !strings.Contains(got, "cannot be written as ONNX") {
		t.Errorf("export: %s", got)
	}
	for _, args := range []string{"predict -weights a photos", "eval -weights a -data bars"} {
		if _, got := b.run(2, args); !strings.Contains(got, "no classes") {
			t.Errorf("%s: %s", args, got)
		}
	}
}
