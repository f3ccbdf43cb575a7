package cli

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func TestCompareTwoFolders(t *testing.T) {
	b := scratch(t)
	for i, turn := range []float64{-6, -2, 2, 6} {
		b.write(fmt.Sprintf("in/flat/%d.png", i), stripes(64, turn))
		b.write(fmt.Sprintf("in/steep/%d.png", i), stripes(64, 60+turn))
	}
	b.run(0, "map in -o maps -save none")
	if page := string(b.read("maps/report.html")); !strings.Contains(page, "flat, n = 4") {
		t.Error("map's report does not compare the subfolders")
	}
	var test struct {
		Measure   string
		P, Effect float64
	}
	b.decode("compare maps -measures angle -o out", &test)
	if test.Measure != "angle" || math.Abs(test.P-2.0/70) > 1e-9 || math.Abs(test.Effect-60) > 5 {
		t.Errorf("%+v", test)
	}
	for _, name := range []string{"comparison.csv", "comparison-units.csv", "comparison.svg", "report.html"} {
		_, err := os.Stat("out/" + name)
		b.check(err)
	}
	b.run(1, "compare in")
}
