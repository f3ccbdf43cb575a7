package layers_test

import (
	"math"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Noisy stripes are found within one turn, along a heading that is some degrees off and across its perpendicular.
func TestLinesFindTheAngleOfStripes(t *testing.T) {
	const side = layers.LineSide
	r := newRig()
	for range 12 {
		angle, period, off := 180*r.Float64(), 3+7*r.Float64(), 6*r.Float64()-3
		sin, cos := math.Sincos(angle * math.Pi / 180)
		plane := make([]float32, side*side)
		for i := range plane {
			x, y := float64(i%side)-(side-1)/2.0, (side-1)/2.0-float64(i/side)
			window := (1 - 4*x*x/(side*side)) * (1 - 4*y*y/(side*side))
			plane[i] = float32(window * (50*math.Sin(2*math.Pi*(y*cos-x*sin)/period) + 50*r.NormFloat64()))
		}
		for i, heading := range []float64{angle + off, angle + off + 90} {
			g := G.NewGraph()
			b, a := math.Sincos(heading * math.Pi / 90)
			along, across := layers.Lines(op.Input(g, "plane", op.Tensor(plane, 1, side, side)),
				op.Input(g, "heading", op.Tensor([]float32{float32(a), float32(b)}, 1, 2)))
			peak := []layers.LinePeak{along, across}[i]
			got := gradcheck.Values(t, peak.Vector, peak.Facts)
			found := math.Atan2(float64(got[0][1]), float64(got[0][0])) * 90 / math.Pi
			if lead := got[1][layers.LineFacts-1]; data.AngleError(found, angle) > 0.3 || lead <= 0 {
				t.Errorf("period %.1f at %.2f, from %.2f: found %.2f, by %v", period, angle, heading, found, lead)
			}
		}
	}
}

func TestDetachPassesNoGradient(t *testing.T) {
	x := op.Input(G.NewGraph(), "x", op.Tensor([]float32{2, -3}, 1, 2))
	grads, err := G.Grad(G.Must(G.Sum(op.Mul(x, op.Detach(x)))), x)
	if err != nil {
		t.Fatal(err)
	}
	if got := gradcheck.Values(t, grads[0])[0]; got[0] != 2 || got[1] != -3 {
		t.Errorf("the gradient is %v, where x alone is 2, -3", got)
	}
}
