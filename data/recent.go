package data

import "sync/atomic"

// recent holds the last few things that a dataset drew, since a picture and what is known of it are asked for in turn.
type recent[T any] [64]atomic.Pointer[numbered[T]]

type numbered[T any] struct {
	index int
	value T
}

// get returns thing i, and draws it unless it is held.
func (r *recent[T]) get(i int, draw func() T) T {
	slot := &r[i%len(r)]
	held := slot.Load()
	if held == nil || held.index != i {
		held = &numbered[T]{i, draw()}
		slot.Store(held)
	}
	return held.value
}
