// Package parallel spreads independent pieces of work over the cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work(i) for each i in [0, n), on all cores, and waits.
func For(n int, work func(i int)) {
	if n == 1 {
		work(0)
		return
	}
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		wg.Go(drain)
	}
	drain()
	wg.Wait()
}

// Stretch is the length of the pieces that [Stretches] cuts.
const Stretch = 1 << 16

// Stretches is [For] over the elements of arrays of length n, for work that is quick on each.
func Stretches(n int, work func(from, to int)) {
	if n <= Stretch {
		work(0, n)
		return
	}
	For((n+Stretch-1)/Stretch, func(i int) { work(i*Stretch, min((i+1)*Stretch, n)) })
}

// Try is [For] for work that can fail. It stops early, and returns the error
// of the lowest i that failed.
func Try(n int, work func(i int) error) error {
	errs := make([]error, n)
	var failed atomic.Int64
	failed.Store(int64(n))
	For(n, func(i int) {
		if int64(i) > failed.Load() {
			return
		}
		if errs[i] = work(i); errs[i] != nil {
			failed.Store(int64(i))
		}
	})
	return cmp.Or(errs...)
}
