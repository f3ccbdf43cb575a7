package export

import (
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/dnm"
)

func TestDNMExports(t *testing.T) {
	d, s := data.Cells(20, 1), dnm.Defaults()
	s.Columns = []string{`<b>\N`, "b", "c", "d"}
	m := must(dnm.New(s, d.Classes(), 1))
	must(0, m.Calibrate(d))
	var dot strings.Builder
	if must(0, writeDOT(&dot, m)); !strings.Contains(dot.String(), `&lt;b&gt;\\N, b, c, d`) {
		t.Error(dot.String())
	}
	rows := sample{name: "rows", images: []*data.Image{data.FromFloats(4, 1, 1, []float32{-1e9, 1e9, 0, 1e30})}}
	for i := range d.Len() {
		rows.images = append(rows.images, must(d.Image(i)))
	}
	agree(t, m, []sample{rows})
}
