package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// advise is only a hint, so it may fail.
func advise(x []float32) {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 4*len(x)), unix.MADV_HUGEPAGE)
}
