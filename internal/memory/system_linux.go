package memory

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// available is what the kernel could still give out, by its own estimate.
func available() (uint64, error) {
	meminfo, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(meminfo), "MemAvailable:")
	var kibibytes uint64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}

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
	inUse, idle := usage()
	overhead := pages*uint64(os.Getpagesize()) - inUse - idle
	return rlimit.Cur - min(overhead, rlimit.Cur), err
}
