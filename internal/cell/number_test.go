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
