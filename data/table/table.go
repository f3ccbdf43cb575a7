// Package table holds tables of text, for a terminal, a notebook, a spreadsheet or a paper.
package table

import (
	"strings"
	"text/tabwriter"

	"github.com/striate/striate/internal/cell"
)

// A Table is rows of cells under a header. Cells are plain text, whatever they hold.
type Table struct {
	Header []string
	Rows   [][]string
}

// New returns a table with no rows.
func New(header ...string) *Table { return &Table{Header: header} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// String sets the table in aligned columns.
func (t *Table) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		_, _ = w.Write([]byte(join(row, "\t", cell.Printable) + "\n"))
	}
	_ = w.Flush()
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	return join(lines, "\n", func(line string) string { return strings.TrimRight(line, " ") })
}

// Markdown is how a notebook shows the table.
func (t *Table) Markdown() string {
	line := func(cells []string) string { return "| " + join(cells, " | ", escaped) + " |\n" }
	text := line(t.Header) + strings.Repeat("|:--", len(t.Header)) + "|\n"
	for _, row := range t.Rows {
		text += line(row)
	}
	return text
}

func join(cells []string, between string, clean func(string) string) string {
	cleaned := make([]string, len(cells))
	for i, cell := range cells {
		cleaned[i] = clean(cell)
	}
	return strings.Join(cleaned, between)
}

// escaped keeps a cell from being read as Markdown, HTML or mathematics.
func escaped(s string) string {
	var text strings.Builder
	for _, r := range cell.Printable(s) {
		if strings.ContainsRune("\\|*_`[]<>&$~", r) {
			text.WriteByte('\\')
		}
		text.WriteRune(r)
	}
	return text.String()
}
