package cli

import (
	"os"
	"strings"
	"testing"
)

func TestEveryVerbOnTheLongRangeModels(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate layouts -n 27 -o photos")
	b.write("oblong.png", stripes(50, 30))
	for run, model := range map[string]string{
		"a": "lrc -set sheet=8 -set reach=3 -set links=400",
		"b": "lrc-cnn -set widths=4,4 -set skips=2",
	} {
		for _, args := range []string{
			"train -data photos -set min_steps=110 -out RUN -model " + model,
			"train -resume RUN",
			"train -init RUN -data bars -n 8 -epochs 1",
			"predict -weights RUN oblong.png",
			"eval -weights RUN -data layouts -n 9",
			"inspect RUN",
			"probe -weights RUN classifier",
			"plot RUN -format svg",
			"export -weights RUN -o RUN.onnx",
			"export -weights RUN -o RUN.dot",
			"export -weights RUN -o RUN.npz",
		} {
			b.run(0, strings.ReplaceAll(args, "RUN", run))
		}
	}
	for figure, want := range map[string]string{
		"wiring":  "long links",
		"lengths": "after epoch 110",
		"cost":    "total length",
	} {
		if svg, err := os.ReadFile("a/figures/" + figure + ".svg"); err != nil || !strings.Contains(string(svg), want) {
			t.Errorf("%s does not show %q: %v", figure, want, err)
		}
	}
	b.run(0, "train -model lrc -set sheet=8 -set links=0 -n 9 -epochs 1 -out none")
	b.run(0, "plot none -format svg")
	if _, got := b.run(2, "train -model lrc -set sheet=8"); !strings.Contains(got, "do not fit") {
		t.Errorf("too many links gave %s", got)
	}
}
