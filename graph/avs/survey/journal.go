package survey

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/striate/striate/internal/atomicfile"
)

// workFolder is there until a run has finished. It holds the files that await their names, and a
// journal for each run since the last that finished.
const workFolder = ".striate-unfinished"

// A change is all that one page does to a folder. It goes into the journal before any of it is done,
// and doing it twice does no harm. So whenever a run is killed, the next can make the folder whole.
type change struct {
	Key      key
	Replaces []key    // other pages' rows, which it takes the place of
	Cells    [][]Cell // of its rows
	Removes  []string
	Renames  map[string]string // from a file in the work folder, to its name

	// These let a later run report the page without mapping it. They are empty if it failed.
	Stamp string
	Rows  []savedRow
	Stack stackPart
}

type savedRow struct {
	Region, Output string
	Result         Result
	Err            string // a shape's own fault
}

// filesExist reports whether the files that a change named are still there.
func (c *change) filesExist(dir string) bool {
	for _, name := range c.Renames {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

// moveFiles does the part of a change that is not in the summary.
func (c *change) moveFiles(dir string) error {
	for _, name := range c.Removes {
		if err := os.Remove(filepath.Join(dir, filepath.Base(name))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for staged, name := range c.Renames {
		from, to := filepath.Join(dir, workFolder, filepath.Base(staged)), filepath.Join(dir, filepath.Base(name))
		if err := atomicfile.Rename(from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// A journal is one run's changes. It is not synced: it guards against the end of the process, not of the machine.
type journal struct {
	file *os.File
	*gob.Encoder
}

func journalPath(dir string, run int) string {
	return filepath.Join(dir, workFolder, fmt.Sprint("journal", run))
}

// readJournals returns the changes of the runs that did not finish, and the number of those runs.
func readJournals(dir string) (changes []*change, runs int) {
	for ; ; runs++ {
		f, err := os.Open(journalPath(dir, runs))
		if err != nil {
			return changes, runs
		}
		d := gob.NewDecoder(bufio.NewReader(f))
		for c := new(change); d.Decode(c) == nil; c = new(change) { // A change that is cut off was not begun.
			changes = append(changes, c)
		}
		f.Close()
	}
}

func newJournal(dir string, run int) (journal, error) {
	f, err := os.Create(journalPath(dir, run))
	return journal{f, gob.NewEncoder(f)}, err
}

// clearStaged removes the files that no change has claimed, but for stacks that are still to be finished.
func clearStaged(dir string) {
	entries, _ := os.ReadDir(filepath.Join(dir, workFolder))
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), "journal") && !strings.HasPrefix(e.Name(), stackPrefix) {
			_ = os.Remove(filepath.Join(dir, workFolder, e.Name()))
		}
	}
}
