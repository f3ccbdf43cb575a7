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
	partial := filepath.Join(filepath.Dir(path), prefix+rand.Text())
	f, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		w := bufio.NewWriterSize(f, 1<<16)
		if err = cmp.Or(write(w), w.Flush(), f.Sync(), f.Close()); err == nil {
			err = Rename(partial, path)
		}
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(partial)
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == partial {
		err = e.Err
	}
	return fmt.Errorf("write %s: %w", path, err)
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
