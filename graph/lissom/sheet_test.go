package lissom

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func randomSheet(r *rand.Rand, afferent Wiring, excite, inhibit float64) *Sheet {
	side, weight := afferent.Side, func(_, _ int) float64 { return r.Float64() }
	lateral := func(radius float64) Wiring { return Wiring{side, side, 1, float64(side), radius, afferent.Round} }
	s := &Sheet{
		Path: "v1", Ceiling: 1, Settle: 3, Threshold: layers.NewParam("threshold", r, 0.03, side, side),
		Slope:      layers.NewParam("slope", r, 0, 1),
		Afferent:   newProjection("a", afferent, 1.2, weight),
		Excitatory: newProjection("e", lateral(excite), 0.9, weight),
		Inhibitory: newProjection("i", lateral(inhibit), 0.8, weight),
	}
	for i := range s.Threshold.Data() {
		s.Threshold.Data()[i] += 0.04
	}
	s.Slope.Data()[0] = 1.5
	return s
}

func sparse(r *rand.Rand, n, lit int) []float32 {
	x := make([]float32, n)
	for range lit {
		x[r.IntN(n)] = r.Float32()
	}
	return x
}

// A fullMatrix is a projection as the papers write it: [unit][source].
type fullMatrix [][]float64

func matrixOf(p *Projection) (m fullMatrix) {
	under := func(i int) int { return int((float64(p.Source)-p.Span)/2 + p.Span*(float64(i)+0.5)/float64(p.Side)) }
	for unit := range p.Side * p.Side {
		row, n := make([]float64, p.Planes*p.Source*p.Source), 2*int(p.Radius)+1
		for i, w := range p.Field(unit) {
			if w != 0 {
				row[(i/(n*n)*p.Source+under(unit/p.Side)+i/n%n-n/2)*p.Source+under(unit%p.Side)+i%n-n/2] = float64(w)
			}
		}
		m = append(m, row)
	}
	return m
}

func (m fullMatrix) dot(unit int, x []float32) (sum float64) {
	for j, w := range m[unit] {
		sum += w * float64(x[j])
	}
	return sum
}

func (m fullMatrix) hebb(y, x []float32, rate float64) {
	for unit, row := range m {
		var sum float64
		for j, w := range row {
			if w > 0 {
				row[j] += rate * float64(y[unit]*x[j])
			}
			sum += row[j]
		}
		for j := 0; sum > 0 && j < len(row); j++ {
			row[j] /= sum
		}
	}
}

func TestSheetFollowsItsEquations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		w := Wiring{Side: 2 + r.IntN(18), Source: 3 + r.IntN(14), Planes: 1 + r.IntN(2), Radius: 1 + 4*r.Float64(),
			Round: r.IntN(2) == 0}
		w.Span = float64(w.Source) * (1 - r.Float64()/2)
		s := randomSheet(r, w, 1+3*r.Float64(), 1+9*r.Float64())
		response, x := s.newResponse(), sparse(r, w.Planes*w.Source*w.Source, 1+r.IntN(20))
		s.Inhibitory.Prune(r.Float32() / float32(s.Inhibitory.Size()))
		response.Shrink(1 + 3*r.Float64())
		a, e, i := matrixOf(s.Afferent), matrixOf(s.Excitatory), matrixOf(s.Inhibitory)

		y := make([]float32, len(a))
		for range s.Settle + 1 {
			last := slices.Clone(y)
			for u := range y {
				z := 1.2*a.dot(u, x) + 0.9*e.dot(u, last) - 0.8*i.dot(u, last)
				y[u] = max(0, min(1.5*(float32(z)-s.Threshold.Data()[u]), 1))
			}
		}
		response.See(x)
		response.Settle()
		if !slices.EqualFunc(response.Activity, y, func(a, b float32) bool { return max(a-b, b-a) < 1e-4 }) {
			t.Fatalf("activity %v, want %v", response.Activity, y)
		}

		response.Learn(0.3, 0.2, 0.1)
		a.hebb(y, x, 0.3)
		e.hebb(y, y, 0.2)
		i.hebb(y, y, 0.1)
		for p, want := range map[*Projection]fullMatrix{s.Afferent: a, s.Excitatory: e, s.Inhibitory: i} {
			for u, row := range matrixOf(p) {
				if !slices.EqualFunc(row, want[u], func(a, b float64) bool {
					return math.Abs(a-b) < 1e-4 && (a == 0) == (b == 0)
				}) {
					t.Fatalf("%s of unit %d is %v, want %v", p.W.Path, u, row, want[u])
				}
			}
		}
	})
}

func TestLargeSheetOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var weights [][]float32
	for _, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		r := rand.New(rand.NewPCG(1, 2))
		s := randomSheet(r, Wiring{96, 20, 1, 20, 2, false}, 1, 15)
		response := s.newResponse()
		if len(response.inhibitory.bands) < 2 {
			t.Fatal("the sheet is too small to be shared out")
		}
		response.See(sparse(r, 400, 60))
		response.Settle()
		response.Learn(0.1, 0.1, 0.1)
		weights = append(weights, s.Inhibitory.W.Data())
	}
	if !slices.Equal(weights[0], weights[1]) {
		t.Error("the weights differ")
	}
}

func TestSheetOnATapeMachine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	s, x, g := randomSheet(r, Wiring{6, 4, 1, 4, 1, false}, 1, 2), sparse(r, 32, 20), G.NewGraph()
	var y G.Value
	G.Read(s.Apply(op.Input(g, "x", op.Tensor(x, 2, 1, 4, 4))), &y)
	if err := G.NewTapeMachine(g).RunAll(); err != nil {
		t.Fatal(err)
	}
	response := s.newResponse()
	response.See(x[16:])
	response.Settle()
	if got := y.Data().([]float32)[36:]; !slices.Equal(got, response.Activity) || slices.Max(got) == 0 {
		t.Errorf("got %v, want %v", got, response.Activity)
	}
}

func TestLGNSeesContrastAndLevelsIt(t *testing.T) {
	l := newLGN(9)
	centre := func(ground, line float32) (on, off float32) {
		x, y := slices.Repeat([]float32{ground}, l.Retina*l.Retina), make([]float32, 2*81)
		for i := range l.Retina {
			x[l.Retina/2*l.Retina+i] = line
		}
		l.Respond(y, x)
		return y[40], y[81+40]
	}
	if on, off := centre(0.6, 0.6); on+off > 1e-3 {
		t.Errorf("even light gives %v and %v", on, off)
	}
	bright, silent := centre(0, 1)
	_, dark := centre(1, 0)
	faint, _ := centre(0, 0.25)
	if silent != 0 || math.Abs(float64(bright-dark)) > 1e-3 || faint > bright || faint < 0.8*bright {
		t.Errorf("a bright line gives %v and %v, a dark one %v, and a faint one %v", bright, silent, dark, faint)
	}
}
