// Package memory refuses a job that cannot fit. Go cannot recover from an allocation that
// fails, and a container kills the process without a word, so the question is asked beforehand.
package memory

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ErrShort is what the errors of [Check] wrap.
var ErrShort = errors.New("not enough memory")

// small is a size that is granted without asking.
const small = 16 << 20

// Check returns an error if the process has no room for so many more bytes.
func Check(bytes int64) error {
	if bytes < small || bytes <= room() {
		return nil
	}
	runtime.GC() // some of what is held may be garbage
	if left := room(); bytes > left {
		return fmt.Errorf("%w: %s more is needed, and there is room for %s", ErrShort, format(bytes), format(left))
	}
	return nil
}

// Advise adds to an error of [Check] what to lower. It returns any other as it is.
func Advise(err error, lower string) error {
	if errors.Is(err, ErrShort) {
		return fmt.Errorf("%w: lower %s", err, lower)
	}
	return err
}

// limit is the least of the machine's memory, its cgroup's, and what ulimit leaves for the heap.
var limit = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromUlimit} {
		if bytes, err := source(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least)
})

// room is what the limit leaves, unless other programs leave less.
func room() int64 {
	inUse, idle := usage()
	left := max(0, limit()-int64(inUse))
	if bytes, err := available(); err == nil {
		left = min(left, int64(bytes+idle))
	}
	return left
}

// usage is the memory that the Go runtime has: in use, and idle.
func usage() (inUse, idle uint64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	total, idle, released := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	return total - idle - released, idle
}

func format(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%d MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
