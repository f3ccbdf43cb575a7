package survey

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/atomicfile"
)

// Summary is the name of the table in a folder of results.
const Summary = "summary.csv"

// A mapper's columns stand between these. Any that a user adds come last.
var (
	firstColumns = []string{"file", "page", "region", "output", "error"}
	lastColumns  = []string{"channel", "z", "time", "stack", "flags", "model", "source", "checksum"}
)

// A table is the summary, in memory.
type table struct {
	header  []string
	columns map[string]int
	records []*record // in the file's order
	byKey   map[key]*record
}

// A record holds the rows of one page. One that was dropped has none.
type record struct {
	key  key
	rows [][]string
}

// readTable reads a summary, or starts one. After a crash, a last row that is not whole is left out.
func readTable(path string, columns []string, crashed bool) (*table, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if crashed {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).ReadAll()
	start := append(slices.Clone(firstColumns), columns[0])
	if err == nil && len(rows) == 0 {
		rows = [][]string{start}
	}
	if err == nil && !slices.Equal(rows[0][:min(len(start), len(rows[0]))], start) {
		err = fmt.Errorf("it does not start with %s", strings.Join(start, ","))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not as map writes it for this model, so it is not overwritten (%w): "+
			"name another folder", path, err)
	}
	t := &table{}
	t.setHeader(rows[0])
	for _, row := range rows[1:] {
		t.records = append(t.records, &record{rows: [][]string{row}})
	}
	for _, name := range lastColumns {
		t.addColumn(name, len(t.header))
	}
	for _, name := range columns {
		t.addMeasure(name)
	}
	return t, nil
}

func (t *table) setHeader(header []string) {
	t.header, t.columns = header, map[string]int{}
	for i, name := range slices.Backward(header) {
		t.columns[name] = i
	}
}

// addColumn inserts a column, unless it is there.
func (t *table) addColumn(name string, at int) {
	if _, there := t.columns[name]; there {
		return
	}
	t.setHeader(slices.Insert(t.header, at, name))
	for _, r := range t.records {
		for i, row := range r.rows {
			r.rows[i] = slices.Insert(row, at, "")
		}
	}
}

// addMeasure is addColumn after the mapper's other columns.
func (t *table) addMeasure(name string) { t.addColumn(name, t.columns[lastColumns[0]]) }

// index gathers the rows of each page into one record. Rows that do not say what their image is
// stay as they are, for good.
func (t *table) index() {
	t.byKey = map[key]*record{}
	for _, r := range t.records {
		r.key.Image = identity{t.get(r, "source"), t.get(r, "checksum")}
		r.key.Page, _ = strconv.Atoi(t.get(r, "page"))
		if first := t.byKey[r.key]; first != nil {
			first.rows, r.rows = append(first.rows, r.rows...), nil
		} else if r.key.Image.Source != "" {
			t.byKey[r.key] = r
		}
	}
	t.records = slices.DeleteFunc(t.records, func(r *record) bool { return r.rows == nil })
}

// get reads a cell that all the rows of a record share.
func (t *table) get(r *record, column string) string { return r.rows[0][t.columns[column]] }

// name reads the name of some files, from the column output or stack.
func (t *table) name(r *record, column string) string {
	return strings.TrimPrefix(t.get(r, column), "./")
}

// measured lists the regions that have a result in a record, which may be nil.
func (t *table) measured(r *record) (regions []string) {
	for i := 0; r != nil && i < len(r.rows); i++ {
		if r.rows[i][t.columns["error"]] == "" {
			regions = append(regions, r.rows[i][t.columns["region"]])
		}
	}
	return regions
}

// apply makes a change. If all that it did was add rows at the end, it returns them.
func (t *table) apply(c *change) (appended [][]string) {
	width := len(t.header)
	for _, cells := range c.Cells {
		for _, entry := range cells {
			t.addMeasure(entry.Column)
		}
	}
	r, notes := &record{}, map[string][]string{} // by region, the cells that a user added
	users := t.columns[lastColumns[len(lastColumns)-1]] + 1
	for _, k := range append(slices.Clone(c.Replaces), c.Key) {
		if old := t.byKey[k]; old != nil {
			for _, row := range old.rows {
				notes[row[t.columns["region"]]] = row[users:]
			}
			r, old.rows = old, nil
			delete(t.byKey, k)
		}
	}
	isNew := r.key == key{}
	for _, cells := range c.Cells {
		row := make([]string, len(t.header))
		region := slices.IndexFunc(cells, func(entry Cell) bool { return entry.Column == "region" })
		copy(row[users:], notes[cells[region].Text])
		for _, entry := range cells {
			row[t.columns[entry.Column]] = entry.Text
		}
		r.rows = append(r.rows, row)
	}
	r.key, t.byKey[c.Key] = c.Key, r
	if isNew {
		t.records = append(t.records, r)
	}
	if isNew && len(t.header) == width {
		return r.rows
	}
	return nil
}

func (t *table) write(path string) error {
	rows := [][]string{t.header}
	for _, r := range t.records {
		rows = append(rows, r.rows...)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
