package cli

import (
	"strings"
	"testing"
)

func TestTracedFolders(t *testing.T) {
	b := scratch(t)
	for _, name := range []string{"traced/a", "traced/b", "nested/day/a"} {
		b.write(name+".png", stripes(48, 30))
		b.write(name+".csv", []byte("x,y,angle_deg\n20,20,30\n30,25,30\n"))
	}
	b.write("plain/a.png", stripes(48, 30))
	b.run(0, "train -init builtin:avs-map -data traced -epochs 1 -set min_steps=0 -out run")
	var metrics struct{ Measures map[string]float64 }
	if b.decode("eval -weights run -data traced", &metrics); !(metrics.Measures["local_error"] < 5) {
		t.Errorf("%+v", metrics)
	}
	b.run(0, "probe -weights run -image plain/a.png lengths")
	b.run(0, "train -model dnm -n 20 -epochs 1 -set min_steps=0 -out table")

	for _, c := range []struct {
		code       int
		args, want string
	}{
		{1, "eval -data traced", "the data has tracings"},
		{1, "eval -weights run -data plain", "needs tracings"},
		{1, "train -model avs-map -data nested -out other", "directly in this folder"},
		{2, "predict -weights run plain/a.png", "the verb map"},
		{2, "probe -weights table", "reads a table"},
	} {
		if _, message := b.run(c.code, c.args); !strings.Contains(message, c.want) {
			t.Errorf("%s: %s", c.args, message)
		}
	}
}
