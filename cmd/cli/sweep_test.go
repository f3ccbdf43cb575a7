package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/striate/striate/train/recipes"
)

func TestSweep(t *testing.T) {
	b := scratch(t)
	const grid = "sweep -model avs144 -n 60 -epochs 2 -vary optimizer=sgd,adam -vary noise=0,0.01 -seeds 2 "
	text, _ := b.run(0, grid+"-out s -json")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	var last struct {
		Optimizer       string
		Noise, Accuracy float64
		Seeds           int
	}
	b.check(json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	if len(lines) != 4 || last.Optimizer != "adam" || last.Noise != 0.01 || last.Seeds != 2 || last.Accuracy == 0 {
		t.Errorf("got %s", text)
	}
	if again, log := b.run(0, "sweep -resume s -json"); again != text || strings.Contains(log, "seed=") {
		t.Errorf("resumed, it gave %s and logged %s", again, log)
	}
	if runs := b.table(string(b.read("s/sweep-runs.csv"))); len(runs) != 8 || runs[7]["outcome"] != "finished" {
		t.Errorf("got %v", runs)
	}
	for _, file := range []string{".csv", ".md", ".tex", "-steps.png", "-seconds.svg", "-heatmap.png"} {
		b.read("s/sweep" + file)
	}
	if text, _ := b.run(0, "inspect s"); !strings.Contains(text, "noise=0.01 optimizer=adam") {
		t.Errorf("got %s", text)
	}
	if text, _ := b.run(0, "plot -format svg s"); strings.Count(text, "\n") != 1 {
		t.Errorf("got %s", text)
	}
	b.run(1, grid+"-out s -batch 8")
	for _, misuse := range []string{"-noise 0.1", "-optimizer sgd", "-vary model=dnm", "-channel 1", "-resume s"} {
		b.run(2, grid+misuse)
	}
}

func TestTrainAndSweepTakeSettingsInAnyOrder(t *testing.T) {
	b := scratch(t)
	for i, set := range []string{
		"-set min_steps=9 -set lr=0.5 -set epochs=2 -set optimizer=sgd",
		"-optimizer sgd -epochs 2 -lr 0.5 -set min_steps=9",
	} {
		b.run(0, fmt.Sprintf("train -model dnm -n 40 -out t%d %s", i, set))
		b.run(0, fmt.Sprintf("sweep -model dnm -n 40 -seeds 1 -out s%d %s", i, set))
		for _, run := range []string{"t%d", "s%d/runs/1-seed1"} {
			job, err := recipes.Default().ReadRun(fmt.Sprintf(run, i))
			if b.check(err); job.Config.MinSteps != 9 || job.Config.Epochs != 2 || job.Config.Rate != 0.5 {
				t.Errorf("%s %s: got %+v", run, set, job.Config)
			}
		}
	}
}
