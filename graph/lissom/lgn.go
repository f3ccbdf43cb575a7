package lissom

import (
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/parallel"
)

// gaussian returns a round Gaussian of height 1, as a function of the offset from its centre.
func gaussian(sigma float64) func(dx, dy int) float64 {
	return func(dx, dy int) float64 { return math.Exp(-float64(dx*dx+dy*dy) / (2 * sigma * sigma)) }
}

// An LGN is the ON-centre and OFF-centre cells of the lateral geniculate nucleus,
// with the contrast gain control of Stevens et al. (2013). It is a fixed front end:
//
//	u = relu(±14 DoG * x);  y = u / (0.11 + 0.6 Gaussian * u / 0.11)
//
// A cell is divided by its neighbours' first response, which is u / 0.11. The LGN
// is safe for concurrent use.
type LGN struct {
	Retina, Side int // units a side of its input, which is wide enough to cut no field, and of its output

	centre, pool Wiring
	dog, blur    []float32
	workers      parallel.Pool[lgnWorker]
}

type lgnWorker struct {
	centre, pool *tract
	contrast, u  []float32
}

// newLGN returns an LGN of side x side cells of each sign. Its fields have the
// paper's sizes, at retinaDensity cells to the width of a sheet.
func newLGN(side int) *LGN {
	const density = retinaDensity
	centre := Wiring{Planes: 1, Radius: 0.375*density + 0.5, Round: true}
	pool := Wiring{Side: side, Span: float64(side), Planes: 1, Radius: 0.25*density + 0.5, Round: true}
	pool.Source = side + 2*pool.Reach()
	centre.Side, centre.Span, centre.Source = pool.Source, float64(pool.Source), pool.Source+2*centre.Reach()
	kernel := func(w Wiring, sigma float64) []float32 {
		w.Side = 1
		return newProjection("", w, 1, gaussian(sigma*density)).Field(0)
	}
	return &LGN{
		Retina: centre.Source, Side: side, centre: centre, pool: pool,
		dog: vek32.Sub(kernel(centre, 0.036925), kernel(centre, 0.1477)), blur: kernel(pool, 0.125),
	}
}

// Respond maps x, [retina, retina], to y, [2, side, side]: ON, then OFF.
func (l *LGN) Respond(y, x []float32) {
	const strength, constant, pooling = 14, 0.11, 0.6
	w, wide, margin := l.workers.Get(), l.pool.Source, l.pool.Reach()
	defer l.workers.Put(w)
	if w.centre == nil {
		w.centre = newTract(l.centre, l.dog, newActivity(1, l.Retina, l.centre.Reach()))
		w.pool = newTract(l.pool, l.blur, newActivity(1, wide, margin))
		w.contrast, w.u = make([]float32, wide*wide), make([]float32, wide*wide)
	}
	w.centre.from.set(x)
	clear(w.contrast)
	w.centre.add(w.contrast, strength, everywhere)
	for sign := range 2 {
		vek32.MaximumNumber_Into(w.u, w.contrast, 0)
		w.pool.from.set(w.u)
		out := y[sign*l.Side*l.Side:][:l.Side*l.Side]
		vek32.Repeat_Into(out, constant, len(out))
		w.pool.add(out, pooling/constant, everywhere)
		for row := range l.Side {
			for i, u := range w.u[(row+margin)*wide+margin:][:l.Side] {
				out[row*l.Side+i] = u / out[row*l.Side+i]
			}
		}
		vek32.Neg_Inplace(w.contrast)
	}
}
