package conv

import (
	"runtime"
	"sync"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/internal/parallel"
)

// A bufferPool keeps spare memory, which tends to return to the core that last used it.
type bufferPool struct{ pool sync.Pool }

// There is a bufferPool for each kind of use, so that small buffers stay small.
var panels, tileBuffers, batchBuffers, partBuffers bufferPool

// get returns room for n floats, with any contents.
func (l *bufferPool) get(n int) *[]float32 {
	buffer, _ := l.pool.Get().(*[]float32)
	if buffer == nil || cap(*buffer) < n {
		buffer = new(pages.Floats(max(n, 1<<14))) // large enough to start on a page
	}
	*buffer = (*buffer)[:n]
	return buffer
}

func (l *bufferPool) put(buffer *[]float32) { l.pool.Put(buffer) }

func ceil(n, d int) int { return (n + d - 1) / d }

func roundUp(n, unit int) int { return ceil(n, unit) * unit }

// A partition divides n things into stretches of a size.
type partition struct{ n, size int }

// split cuts n into stretches of at most about most, all but the last a multiple of unit.
func split(n, most, unit int) partition {
	return partition{n, roundUp(ceil(n, ceil(n, max(most, 1))), unit)}
}

func (c partition) count() int { return ceil(c.n, c.size) }

func (c partition) bounds(i int) (from, to int) { return i * c.size, min((i+1)*c.size, c.n) }

// splitForCores cuts n columns finely enough to keep the cores busy, given the number of other tasks.
func splitForCores(n, unit, tasks int) partition {
	if cores := runtime.GOMAXPROCS(0); tasks < 4*cores && tasks%cores != 0 {
		return split(n, ceil(n, cores), unit)
	}
	return partition{n, n}
}

// sumTasks is how many tasks a long sum is cut into, on any number of cores.
const sumTasks = 16

// sumParts runs tasks for each of some parts of a sum. Each part has an array
// like out to fill, and they are then added in order.
func sumParts(out []float32, parts, tasks int, work func(out []float32, part, task int)) {
	buffer, n := partBuffers.get((parts-1)*len(out)), len(out)
	defer partBuffers.put(buffer)
	parallel.For(parts*tasks, func(i int) {
		if part := i / tasks; part == 0 {
			work(out, 0, i)
		} else {
			work((*buffer)[(part-1)*n:][:n], part, i%tasks)
		}
	})
	for rest := *buffer; len(rest) > 0; rest = rest[n:] {
		kernel.Add(out, out, rest)
	}
}
