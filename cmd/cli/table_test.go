package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestTables(t *testing.T) {
	b := scratch(t)
	text := "Id,petal length,width,label\n"
	for i := range 60 {
		text += fmt.Sprintf("%d,%g,%d,%s\n", i, 1+float64(i%30)/30+float64(i/30*2), i*7%11, []string{"=a", "b"}[i/30])
	}
	b.write("t.csv", []byte(text))
	var trained struct {
		Validation struct {
			Scores map[string]struct{ Mean float64 }
		} `json:"cross_validation"`
	}
	b.decode("train -model dnm -data t.csv -folds 3 -out run", &trained)
	for _, name := range []string{"accuracy", "auc", "rule_accuracy"} {
		if trained.Validation.Scores[name].Mean != 1 {
			t.Errorf("%+v", trained)
		}
	}
	if out, _ := b.run(0, "inspect run"); !strings.Contains(out, "petal length <= 2.") ||
		!strings.Contains(out, "petal length,width") || !strings.Contains(out, "cross-validated auc") {
		t.Error(out)
	}
	b.run(0, "plot run -format svg")

	b.write("new.csv", []byte("WIDTH;note;Petal_Length;label\n3;wet;3,5;b\n\n9,5;dry;1,2;=a\n"))
	out, _ := b.run(0, "predict -weights run -csv new.csv")
	if rows := b.table(out); len(rows) != 2 || rows[0]["label"] != "b" || rows[1]["label"] != "'=a" ||
		rows[1]["line"] != "4" {
		t.Error(out)
	}
	out, _ = b.run(0, "eval -weights run -data new.csv")
	if !strings.HasPrefix(out, "2 rows, accuracy 100.00%, AUC 1") {
		t.Error(out)
	}
	b.run(0, "generate cells -n 20 -o made")
	b.run(0, "train -model dnm -data made/cells.csv -epochs 1 -out made/run")
	b.run(0, "train -init run -data t.csv -test new.csv -epochs 1 -out tuned")

	b.write("gap.csv", []byte("width,petal length\n1,2\n3,\n"))
	for _, c := range []struct {
		code       int
		args, want string
	}{
		{1, "predict -weights run gap.csv", "gap.csv: line 3: petal length is blank"},
		{1, "predict -weights made/run new.csv", "no header row with the columns soma area"},
		{1, "eval -weights run -data bars", "the model reads a table"},
		{1, "train -model avs144 -data cells -out no", "the model reads images"},
		{1, "train -model dnm -data t.csv -folds 61 -out no", "from 2 to 60"},
		{1, "train -model dnm -set flip=true -out no", "cannot apply"},
		{1, "train -model dnm -data t.csv -test ./t.csv -out no", "60 of the 60 test rows are also trained on"},
		{1, "generate cells -o made", "nothing is overwritten"},
		{2, "train -model dnm -folds 3 -holdout 0.1", "-holdout cannot go with -folds"},
		{2, "train -model dnm -repeats 3", "two folds or more"},
		{2, "eval -weights run -data t.csv -rotate 90", "-rotate cannot apply"},
	} {
		if _, got := b.run(c.code, c.args); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", c.args, got)
		}
	}
}
