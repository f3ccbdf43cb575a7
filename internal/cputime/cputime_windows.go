package cputime

import (
	"syscall"
	"time"
)

// Used is the time so far, summed over the cores.
func Used() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds() - 2*new(syscall.Filetime).Nanoseconds())
}
