package pages

import "golang.org/x/sys/unix"

// advise is only a hint, so it may fail.
func advise(x []byte) { _ = unix.Madvise(x, unix.MADV_HUGEPAGE) }
