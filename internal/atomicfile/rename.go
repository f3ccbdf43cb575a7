package atomicfile

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Rename is [os.Rename]. Windows refuses that while a virus scanner, an indexer or a
// viewer has either file open, so there it is tried again for two seconds.
func Rename(from, to string) error {
	if runtime.GOOS != "windows" {
		return os.Rename(from, to)
	}
	return retry(func() error { return os.Rename(from, to) }, time.Sleep)
}

// The Windows error codes for a file that is in use.
const (
	accessDenied     = syscall.Errno(5)
	sharingViolation = syscall.Errno(32)
)

func retry(try func() error, sleep func(time.Duration)) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := try()
		inUse := errors.Is(err, accessDenied) || errors.Is(err, sharingViolation)
		if !inUse || pause > 2*time.Second {
			return err
		}
		sleep(pause)
	}
}
