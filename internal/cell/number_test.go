package cell

import (
	"encoding/json"
	"math"
	"testing"
)

func TestEveryNumberIsValidJSON(t *testing.T) {
	got, err := json.Marshal([]Number{1.5, Number(math.NaN()), Precise(math.Inf(1)), Number(math.Inf(-1))})
	if err != nil || string(got) != "[1.5,null,null,null]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestARoundedAngleStaysInItsRange(t *testing.T) {
	for degrees, want := range map[float64]string{179.96: "0", 179.94: "179.9", -89.96: "90", 89.96: "90", -0.01: "0"} {
		if got := Angle(degrees, 1).String(); got != want {
			t.Errorf("%v gave %s, want %s", degrees, got, want)
		}
	}
}
