package parallel

import "sync"

// A Pool lends values to one goroutine at a time. Unlike a [sync.Pool] it never
// drops them, which suits those that are slow to fill, such as compiled graphs.
type Pool[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a value that was put back, or a new zero one.
func (p *Pool[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		return new(T)
	}
	x := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return x
}

// Put gives a value back.
func (p *Pool[T]) Put(x *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, x)
}
