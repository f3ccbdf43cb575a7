package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile  = ".lock"
	leaseFile = ".lock-lease"

	// leaseTerm is how long a lease outlives a holder on another machine. It is renewed six times as often.
	leaseTerm = time.Minute
)

// ErrLocked is the cause of [Lock]'s error when another process has the folder.
var ErrLocked = errors.New("another process is using this folder")

// IsLock reports whether a file of this name is one that [Lock] makes.
func IsLock(name string) bool { return name == lockFile || name == leaseFile }

// Lock claims a folder until unlock is called or the process ends, however it does.
// Where the file system has no locks, as on many clusters, it takes a lease.
func Lock(dir string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))
	got, err := lock.TryLock()
	if got {
		return func() { _ = lock.Close() }, nil
	}
	if err == nil {
		return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
	}
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return nil, err
	}
	return lease(dir)
}

// lease makes a file that names this process, and keeps its time fresh.
func lease(dir string) (unlock func(), err error) {
	path := filepath.Join(dir, leaseFile)
	host, _ := os.Hostname()
	if lapsed(path, host) {
		_ = os.Remove(path)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s: %w, or was less than a minute ago", dir, ErrLocked)
	} else if err != nil {
		return nil, err
	}
	_, err = fmt.Fprint(f, host, " ", os.Getpid())
	if err = cmp.Or(err, f.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case now := <-time.After(leaseTerm / 6):
				_ = os.Chtimes(path, now, now)
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() {
		stop()
		_ = os.Remove(path)
	}, nil
}

// lapsed reports whether a lease is out of date, or that of a process of this machine which has ended.
func lapsed(path, host string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if time.Since(info.ModTime()) > leaseTerm {
		return true
	}
	text, _ := os.ReadFile(path)
	number, here := strings.CutPrefix(string(text), host+" ")
	var pid int
	if _, err := fmt.Sscan(number, &pid); err != nil || !here {
		return false
	}
	holder, err := os.FindProcess(pid)
	return err != nil || errors.Is(holder.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
