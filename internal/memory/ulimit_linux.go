package memory

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// fromUlimit is the limit on address space, as clusters set with ulimit -v, less what is mapped but not held.
func fromUlimit() (uint64, error) {
	var rlimit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &rlimit); err != nil {
		return 0, err
	}
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var pages uint64
	_, err = fmt.Sscan(string(statm), &pages)
	overhead := pages*uint64(os.Getpagesize()) - held()
	return rlimit.Cur - min(overhead, rlimit.Cur), err
}
