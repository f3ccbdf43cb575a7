// Package atomicfile writes files that are either whole or absent, and keeps a folder to one writer.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const prefix = ".partial-"

// Write replaces path with what write produces. After a failure or a crash,
// the file that was there before is untouched.
func Write(path string, write func(io.Writer) error) error {
	draft, err := NewDraft(path, write)
	if err != nil {
		return err
	}
	return draft.Commit()
}

// A Draft is a whole file, on the disk under a hidden name. With drafts, several
// files can be written before any is replaced.
type Draft struct{ path, partial string }

// NewDraft writes what is to replace path.
func NewDraft(path string, write func(io.Writer) error) (Draft, error) {
	d := Draft{path, filepath.Join(filepath.Dir(path), prefix+rand.Text())}
	f, err := os.OpenFile(d.partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		w := bufio.NewWriterSize(f, 1<<16)
		err = cmp.Or(write(w), w.Flush(), f.Sync(), f.Close())
	}
	return d, d.abandonOn(err)
}

// Commit gives the draft its name.
func (d Draft) Commit() error { return d.abandonOn(Rename(d.partial, d.path)) }

// Discard removes a draft that was not committed.
func (d Draft) Discard() { _ = os.Remove(d.partial) }

// abandonOn discards the draft if there is an error, which it makes name the path that was asked for.
func (d Draft) abandonOn(err error) error {
	if err == nil {
		return nil
	}
	d.Discard()
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == d.partial {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("write %s: %w", d.path, err)
}

// WriteBytes is [Write] for contents that are already in memory.
func WriteBytes(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

// Sweep removes what killed writers left in a folder that no one else is using.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
