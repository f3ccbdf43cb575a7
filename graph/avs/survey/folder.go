package survey

import (
	"cmp"
	"encoding/csv"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/cell"
)

// A folder holds results. The summary is its only index, so a row that a user deletes is forgotten.
type folder struct {
	dir     string
	unlock  func()
	table   *table
	names   *names
	images  *register
	journal journal

	done     map[key]*change // by runs that did not finish
	measured map[string]bool // the sources that have a result
	failures map[string]key  // by source, a page that has only errors

	file    *os.File // the summary, open for more rows
	rows    *csv.Writer
	behind  bool      // the file lacks a change that could not be appended
	rewrite time.Time // when it may next be written whole
}

func openFolder(dir string, layout Layout) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	unlock, err := atomicfile.Lock(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, unlock: unlock, images: newRegister(dir)}
	f.done, f.measured, f.failures = map[key]*change{}, map[string]bool{}, map[string]key{}
	if err := f.load(layout); err != nil {
		f.file.Close()
		unlock()
		return nil, err
	}
	return f, nil
}

func (f *folder) load(layout Layout) (err error) {
	gob.Register(layout.Result)
	changes, runs := readJournals(f.dir)
	if f.table, err = readTable(filepath.Join(f.dir, Summary), layout.Columns, runs > 0); err != nil {
		return err
	}
	f.migrate()
	f.table.index()
	for _, c := range changes {
		if c.Cells != nil {
			f.table.apply(c)
		}
		for _, k := range c.Replaces {
			delete(f.done, k)
		}
		f.done[c.Key] = c
	}
	if len(changes) > 0 { // Each change was done before the next was written down.
		if err := changes[len(changes)-1].moveFiles(f.dir); err != nil {
			return err
		}
	}
	clearStaged(f.dir)
	if f.names, err = readNames(f.dir, layout); err != nil {
		return err
	}
	for _, r := range f.table.records {
		if r.rows != nil {
			f.names.taken[strings.ToLower(f.table.name(r, "output"))] = true
			f.names.taken[strings.ToLower(f.table.name(r, "stack"))] = true
			f.images.add(r.key.Image)
			f.note(r)
		}
	}
	if err := os.MkdirAll(filepath.Join(f.dir, workFolder), 0o777); err != nil {
		return err
	}
	if err := f.writeSummary(); err != nil {
		return err
	}
	f.journal, err = newJournal(f.dir, runs)
	return err
}

// migrate finds the images of a summary from the first release, which has only the paths that were typed.
// Such a path is trusted if it is absolute or the folder lies below the working directory, and
// if the file is no newer than the summary.
func (f *folder) migrate() {
	t := f.table
	summary, err := os.Stat(filepath.Join(f.dir, Summary))
	if err != nil || slices.ContainsFunc(t.records, func(r *record) bool { return t.get(r, "model") != "" }) {
		return
	}
	below := isWithin(f.images.home, f.images.places.folder("."))
	ids := map[string]identity{}
	for _, r := range t.records {
		file := t.get(r, "file")
		if _, seen := ids[file]; !seen && (below || filepath.IsAbs(file)) && olderThan(file, summary) {
			ids[file] = identity{f.images.source(file), f.images.checksum(file)}
		}
		if t.get(r, "source") == "" {
			r.rows[0][t.columns["source"]], r.rows[0][t.columns["checksum"]] = ids[file].Source, ids[file].Checksum
		}
	}
}

func olderThan(file string, other fs.FileInfo) bool {
	info, err := os.Stat(file)
	return err == nil && !info.ModTime().After(other.ModTime())
}

func (f *folder) note(r *record) {
	if f.table.measured(r) != nil {
		f.measured[r.key.Image.Source] = true
	} else {
		f.failures[r.key.Image.Source] = r.key
	}
}

// resume gives a task the rows that a run which was cut short made of the same page, in the same way.
func (f *folder) resume(t *task) {
	c := f.done[t.key()]
	if c == nil || c.Stamp != t.stamp || !c.filesExist(f.dir) {
		return
	}
	for _, a := range c.Stack.Arrays {
		if !t.files.holds(a, t.index) && f.finished(t.input) == nil {
			return
		}
	}
	for _, saved := range c.Rows {
		row := Row{Place: t.place, Output: saved.Output, Stack: c.Stack.Name, Result: saved.Result}
		if row.Region = saved.Region; saved.Err != "" {
			row.Err = errors.New(saved.Err)
		}
		t.rows = append(t.rows, row)
	}
	t.part, t.resumed = c.Stack, true
}

// keep puts a page's rows and files in the place of its earlier ones, unless it has failed and those are better.
// After a stack's last page, it does the same for the stack's files.
func (f *folder) keep(t *task) error {
	old := cmp.Or(f.table.byKey[t.key()], f.table.byKey[key{t.former, t.index + 1}])
	t.failed = t.failed || !t.resumed && !t.sound
	earlier := t.resumed || !t.sound && f.wouldLose(t, old)
	if !earlier {
		if err := f.commit(f.changeFor(t, old)); err != nil {
			return err
		}
	}
	if t.files == nil {
		return nil
	}
	t.files.add(t.part)
	t.files.earlier[t.index], t.files.changed = earlier, t.files.changed || !earlier
	if t.last {
		return f.keepStack(t.input)
	}
	return nil
}

func (f *folder) changeFor(t *task, old *record) *change {
	c := &change{Key: t.key(), Renames: map[string]string{}}
	name := f.replace(c, t, old)
	for i := range t.rows {
		row := &t.rows[i]
		row.Output, row.Stack = name, t.part.Name
		cells := append(row.cells(), Cell{"source", t.id.Source}, Cell{"checksum", t.id.Checksum})
		c.Cells = append(c.Cells, append(cells, t.record...))
		saved := savedRow{Region: row.Region, Output: name, Result: row.Result}
		if row.Err != nil {
			saved.Err = row.Err.Error()
		}
		if t.sound {
			c.Stamp, c.Stack, c.Rows = t.stamp, t.part, append(c.Rows, saved)
		}
	}
	return c
}

// wouldLose reports whether a region that had a result has none in the task's rows.
func (f *folder) wouldLose(t *task, old *record) bool {
	if t.id.Checksum == "" && f.measured[t.id.Source] {
		return true
	}
	measured := map[string]bool{}
	for _, row := range t.rows {
		measured[cell.Text(row.Region)] = row.Err == nil
	}
	return slices.ContainsFunc(f.table.measured(old), func(region string) bool { return !measured[region] })
}

// replace names the task's rows and files, and lists in the change the rows and files that they outdate.
func (f *folder) replace(c *change, t *task, old *record) (name string) {
	var outdated []*record
	if k, is := f.failures[t.id.Source]; is && k.Image != t.id && f.table.measured(f.table.byKey[k]) == nil {
		outdated = append(outdated, f.table.byKey[k]) // The file has been mended.
	}
	for page := t.index + 2; t.last && !t.failed && f.table.byKey[key{t.former, page}] != nil; page++ {
		outdated = append(outdated, f.table.byKey[key{t.former, page}]) // One channel has fewer pages than all.
	}
	if t.files != nil {
		if t.part.Name = t.files.Name; t.part.Name == "" {
			t.part.Name = f.nameFor(Place{File: t.place.File}, old)
		}
	}
	if t.staged != nil {
		name = f.nameFor(t.place, old)
	}
	for _, r := range append(outdated, old) {
		if r == nil {
			continue
		}
		files, _ := f.names.own(f.table.name(r, "output"), f.table.get(r, "model") == "")
		if stack := f.table.name(r, "stack"); stack != "" && stack != t.part.Name {
			more, _ := f.names.own(stack, false)
			files = append(files, more...)
		}
		c.Replaces, c.Removes = append(c.Replaces, r.key), append(c.Removes, files...)
	}
	f.place(c, name, t.staged)
	return name
}

// nameFor names the files of a page, or of a whole stack. It keeps the name that they had in an old record,
// which may be nil, unless a user has put a file under that.
func (f *folder) nameFor(p Place, old *record) string {
	plain := plainName(p)
	for _, column := range []string{"output", "stack"} {
		if old == nil {
			break
		}
		if name := f.table.name(old, column); name == plain || strings.HasPrefix(name, plain+"~") {
			if _, all := f.names.own(name, f.table.get(old, "model") == ""); all {
				return name
			}
		}
	}
	return f.names.claim(plain)
}

// place lists in a change the names that staged files, by their suffixes, will take.
func (f *folder) place(c *change, name string, staged map[string]string) {
	var files []string
	for suffix, hidden := range staged {
		file := name + suffix
		c.Renames[hidden], files = file, append(files, file)
		c.Removes = slices.DeleteFunc(c.Removes, func(old string) bool { return strings.EqualFold(old, file) })
	}
	f.names.files[strings.ToLower(name)] = files
}

// commit makes a change. New rows are appended to the summary. Any other change needs all of it to be
// written, which is put off so that it takes a fiftieth of the time.
func (f *folder) commit(c *change) error {
	if err := f.journal.Encode(c); err != nil {
		return err
	}
	if err := c.moveFiles(f.dir); err != nil {
		return err
	}
	width := len(f.table.header)
	appended := f.table.apply(c)
	f.note(f.table.byKey[c.Key])
	f.behind = f.behind || appended == nil
	if len(f.table.header) != width || f.behind && time.Now().After(f.rewrite) {
		return f.writeSummary()
	}
	return f.rows.WriteAll(appended)
}

func (f *folder) writeSummary() (err error) {
	start, path := time.Now(), filepath.Join(f.dir, Summary)
	staged := filepath.Join(f.dir, workFolder, Summary)
	if err := f.table.write(staged); err != nil {
		return err
	}
	f.file.Close() // Windows does not replace a file that is open.
	if err := atomicfile.Rename(staged, path); err != nil {
		return err
	}
	f.behind, f.rewrite = false, time.Now().Add(50*time.Since(start))
	f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	f.rows = csv.NewWriter(f.file)
	return err
}

// close keeps the journal of a run that is unfinished, for the next to go on from.
func (f *folder) close(unfinished bool) error {
	defer f.unlock()
	err := cmp.Or(f.journal.file.Close(), f.writeSummary())
	f.file.Close()
	if err != nil || unfinished {
		return err
	}
	return os.RemoveAll(filepath.Join(f.dir, workFolder))
}
