package data

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A sheet is a table as a spreadsheet saves it.
type sheet struct {
	headings []string // as they are written
	columns  []string // the headings in lower case, with _ between words
	rows     []sheetRow
}

type sheetRow struct {
	line  int
	cells []string // one for each column, trimmed
}

var errNoHeader = errors.New("no header")

// parseSheet reads the table under the first line that isHeader accepts, with
// whichever separator makes it so.
func parseSheet(contents []byte, isHeader func(columns []string) bool) (sheet, error) {
	text, err := plainText(contents)
	if err != nil {
		return sheet{}, err
	}
	for above := 0; text != "" && above < 100; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			if cells, err := newCSV(line, separator).Read(); err == nil && isHeader(columnNames(cells)) {
				s := sheet{headings: cells, columns: columnNames(cells)}
				err := s.readRows(newCSV(rest, separator), above+1)
				return s, err
			}
		}
		text = rest
	}
	return sheet{}, errNoHeader
}

// plainText decodes by any byte order mark, and ends each line in \n.
func plainText(contents []byte) (string, error) {
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), contents)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), err
}

func newCSV(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// columnName spells a heading one way: "Angle (deg)" and "Angle (°)" are angle_deg.
func columnName(cell string) string {
	cell = strings.ReplaceAll(strings.ReplaceAll(cell, "°", " deg "), "º", " deg ")
	words := strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.ToLower(strings.Join(words, "_"))
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = columnName(cell)
	}
	return names
}

// readRows reads the rows that follow the given number of lines.
func (s *sheet) readRows(r *csv.Reader, above int) error {
	for {
		cells, err := r.Read()
		if e, ok := errors.AsType[*csv.ParseError](err); ok {
			const advice = `put the whole cell in quotes, and write " inside it as ""`
			return fmt.Errorf("line %d: a stray quotation mark: %s", above+e.StartLine, advice)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		// Joining two lists leaves the second one's header among the rows.
		names := func(cell, column string) bool { return columnName(cell) == column }
		if strings.Join(cells, "") == "" || slices.EqualFunc(cells, s.columns, names) {
			continue
		}
		cells = append(cells, make([]string, max(len(s.columns)-len(cells), 0))...)
		if extra := strings.Join(cells[len(s.columns):], ""); extra != "" {
			return fmt.Errorf("line %d: %q lies past the last column: put quotes round any cell that contains %q",
				above+line, extra, r.Comma)
		}
		s.rows = append(s.rows, sheetRow{above + line, cells[:len(s.columns)]})
	}
}

// has reports whether the sheet has all these columns.
func (s sheet) has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(s.columns, name) })
}

// find returns the first of these columns that the sheet has, or "".
func (s sheet) find(names ...string) string {
	for _, name := range names {
		if s.has(name) {
			return name
		}
	}
	return ""
}

// cell is a row's text in a column, or "" if there is no such column.
func (s sheet) cell(row sheetRow, name string) string {
	if column := slices.Index(s.columns, name); column >= 0 {
		return row.cells[column]
	}
	return ""
}

// parseColumn parses each cell of a column. An error from parse says what to write instead.
func parseColumn[T any](s sheet, name string, parse func(cell string) (T, error)) ([]T, error) {
	column := slices.Index(s.columns, name)
	if slices.Contains(s.columns[column+1:], name) {
		return nil, fmt.Errorf("two columns are named %s: remove or rename one", name)
	}
	values := make([]T, len(s.rows))
	for i, row := range s.rows {
		var err error
		cell := row.cells[column]
		if values[i], err = parse(cell); !utf8.ValidString(cell) {
			err = errors.New("save the file as CSV UTF-8")
		}
		switch {
		case err != nil && cell == "":
			return nil, fmt.Errorf("line %d: %s is blank: %w", row.line, name, err)
		case err != nil:
			return nil, fmt.Errorf("line %d: %s is %q: %w", row.line, name, cell, err)
		}
	}
	return values, nil
}

// parseDecimal reads a finite number that may have a decimal comma or a
// typeset minus sign.
func parseDecimal(s string) (float64, error) {
	s = strings.ReplaceAll(strings.ReplaceAll(s, ",", "."), "−", "-")
	if strings.Trim(s, "0123456789+-.eE") != "" { // ParseFloat also takes Inf and hexadecimal.
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseFloat(s, 64)
}
