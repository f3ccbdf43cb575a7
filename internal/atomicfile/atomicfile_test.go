package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(io.Writer) error { return io.ErrShortWrite })
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, io.ErrShortWrite) || string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %q and %v", err, text, entries)
	}
}

func TestARefusedRenameIsTriedAgain(t *testing.T) {
	for _, c := range []struct {
		cause           error
		refusals, tries int
	}{{sharingViolation, 3, 4}, {accessDenied, 99, 12}, {os.ErrNotExist, 99, 1}} {
		tries := 0
		err := retry(func() error {
			if tries++; tries > c.refusals {
				return nil
			}
			return &os.LinkError{Err: c.cause}
		}, func(time.Duration) {})
		if tries != c.tries || (err == nil) != (tries > c.refusals) {
			t.Errorf("%+v: %d tries gave %v", c, tries, err)
		}
	}
}

func TestAFolderHasOneHolder(t *testing.T) {
	for name, take := range map[string]func(string) (func(), error){"lock": Lock, "lease": lease} {
		dir := t.TempDir()
		for range 2 {
			unlock, err := take(dir)
			if err != nil {
				t.Fatal(name, err)
			}
			if _, err := take(dir); !errors.Is(err, ErrLocked) {
				t.Errorf("a second %s gave %v", name, err)
			}
			unlock()
		}
	}
}

func TestALeaseEndsWithItsHolder(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Skip("no process can be started:", err)
	}
	host, _ := os.Hostname()
	for _, c := range []struct {
		host string
		age  time.Duration
		free bool
	}{{host, 0, true}, {"other-" + host, 0, false}, {"other-" + host, 2 * leaseTerm, true}} {
		dir, then := t.TempDir(), time.Now().Add(-c.age)
		path := filepath.Join(dir, leaseFile)
		text := fmt.Append(nil, c.host, " ", ended.Process.Pid)
		if err := errors.Join(WriteBytes(path, text), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
		unlock, err := lease(dir)
		if (err == nil) != c.free {
			t.Errorf("%+v: %v", c, err)
		}
		if err == nil {
			unlock()
		}
	}
}
