//go:build unix

// Package cputime tells how much processor time this process has used. Unlike
// the clock's, it changes little with the number of cores or with other work.
package cputime

import (
	"syscall"
	"time"
)

// Used is the time so far, summed over the cores.
func Used() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // its arguments cannot be wrong
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
