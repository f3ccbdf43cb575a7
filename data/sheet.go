package data

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A sheet is a table as a spreadsheet saves it.
type sheet struct {
	columns []string // in lower case, with _ between words
	rows    []sheetRow
}

type sheetRow struct {
	line  int
	cells []string // one for each column, trimmed
}

var errNoHeader = errors.New("no header")

// parseSheet reads the table under the first line that isHeader accepts, with
// whichever separator makes it so.
func parseSheet(contents []byte, isHeader func(columns []string) bool) (sheet, error) {
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), contents)
	if err != nil {
		return sheet{}, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	for above := 0; text != "" && above < 100; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			if cells, err := newCSV(line, separator).Read(); err == nil && isHeader(columnNames(cells)) {
				s := sheet{columns: columnNames(cells)}
				err := s.readRows(newCSV(rest, separator), above+1)
				return s, err
			}
		}
		text = rest
	}
	return sheet{}, errNoHeader
}

func newCSV(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// columnNames spells headings one way: "Angle (deg)" is angle_deg.
func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		words := strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		names[i] = strings.ToLower(strings.Join(words, "_"))
	}
	return names
}

// readRows reads the rows that follow the given number of lines.
func (s *sheet) readRows(r *csv.Reader, above int) error {
	for {
		cells, err := r.Read()
		if e, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf(`line %d: a stray quotation mark: put the whole cell in quotes, and write " inside it as ""`, above+e.StartLine)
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
		if strings.Join(cells, "") == "" || slices.Equal(columnNames(cells), s.columns) {
			continue
		}
		cells = append(cells, make([]string, max(len(s.columns)-len(cells), 0))...)
		if extra := strings.Join(cells[len(s.columns):], ""); extra != "" {
			return fmt.Errorf("line %d: %q lies past the last column: put quotes round any cell that contains %q", above+line, extra, r.Comma)
		}
		s.rows = append(s.rows, sheetRow{above + line, cells[:len(s.columns)]})
	}
}
