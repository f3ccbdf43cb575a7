package conv

import (
	"runtime"
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/internal/parallel"
)

// A lender keeps spare memory, which tends to return to the core that last used it.
type lender struct{ pool sync.Pool }

// There is a lender for each kind of use, so that small buffers stay small.
var panels, tileRoom, batchRoom, partRoom lender

// get returns room for n floats, with any contents.
func (l *lender) get(n int) *[]float32 {
	room, _ := l.pool.Get().(*[]float32)
	if room == nil || cap(*room) < n {
		room = new(pages.Floats(max(n, 1<<14))) // large enough to start on a page
	}
	*room = (*room)[:n]
	return room
}

func (l *lender) put(room *[]float32) { l.pool.Put(room) }

func ceil(n, d int) int { return (n + d - 1) / d }

func roundUp(n, unit int) int { return ceil(n, unit) * unit }

// A cut divides n things into stretches of a size.
type cut struct{ n, size int }

// even cuts n into stretches of at most about most, all but the last a multiple of unit.
func even(n, most, unit int) cut { return cut{n, roundUp(ceil(n, ceil(n, max(most, 1))), unit)} }

func (c cut) count() int { return ceil(c.n, c.size) }

func (c cut) stretch(i int) (from, to int) { return i * c.size, min((i+1)*c.size, c.n) }

// shared cuts n columns finely enough to keep the cores busy, given the number of other tasks.
func shared(n, unit, tasks int) cut {
	if cores := runtime.GOMAXPROCS(0); tasks < 4*cores && tasks%cores != 0 {
		return even(n, ceil(n, cores), unit)
	}
	return cut{n, n}
}

// sumTasks is how many tasks a long sum is cut into, on any number of cores.
const sumTasks = 16

// sumParts runs tasks for each of some parts of a sum. Each part has an array
// like out to fill, and they are then added in order.
func sumParts(out []float32, parts, tasks int, work func(out []float32, part, task int)) {
	room, n := partRoom.get((parts-1)*len(out)), len(out)
	defer partRoom.put(room)
	parallel.For(parts*tasks, func(i int) {
		if part := i / tasks; part == 0 {
			work(out, 0, i)
		} else {
			work((*room)[(part-1)*n:][:n], part, i%tasks)
		}
	})
	for rest := *room; len(rest) > 0; rest = rest[n:] {
		vek32.Add_Inplace(out, rest[:n])
	}
}
