package survey

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"
)

// inOrder does the tasks' work on all cores, a few ahead, and finishes them one at a time in their order.
// It stops at finish's first error, or when ctx ends.
func inOrder(ctx context.Context, tasks iter.Seq[*task], work func(*task), finish func(*task) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cores := runtime.GOMAXPROCS(0)
	waiting, ordered := make(chan *task, 8*cores), make(chan *task, 8*cores)
	var all sync.WaitGroup
	all.Go(func() {
		defer close(ordered)
		defer close(waiting)
		for t := range tasks {
			t.done = make(chan bool, 1)
			ordered <- t
			waiting <- t
			if ctx.Err() != nil {
				return
			}
		}
	})
	for range cores {
		all.Go(func() {
			for t := range waiting {
				if ctx.Err() == nil {
					work(t)
				}
				t.done <- true
			}
		})
	}
	var last *task
	for last = range ordered {
		<-last.done
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = finish(last)
		}
		if err != nil {
			stop()
		}
		if last.last {
			last.close()
		}
	}
	all.Wait()
	if last != nil && !last.last {
		last.close()
	}
	return cmp.Or(err, ctx.Err())
}
