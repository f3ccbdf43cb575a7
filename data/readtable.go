package data

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
)

// ReadTable reads a CSV file of numbers, whose column label, or else class, names each row's class. A column split
// may say train, val or test. Each row is a deep image, one pixel high, and is named FILE:LINE.
//
// It reads the given columns, which it finds as [WithColumns] does. With none, it reads all but those that only tell
// rows apart: id, a name that ends in the word id, and a first column with no name.
func ReadTable(path string, columns ...string) (Source, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return Source{}, fileError(path, err)
	}
	source, err := parseTable(contents, path, columns)
	if err != nil {
		return Source{}, fileError(path, err)
	}
	return source, nil
}

func parseTable(contents []byte, path string, columns []string) (Source, error) {
	s, err := parseSheet(contents, func(names []string) bool {
		named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
		return len(named) > 1 && sheet{columns: names}.find(labelColumns...) != ""
	})
	if errors.Is(err, errNoHeader) {
		err = errors.New("no header row with a column named label, beside the columns of numbers")
	}
	if err != nil {
		return Source{}, err
	}
	label := s.find(labelColumns...)
	if len(columns) == 0 {
		if columns, err = s.measurements(label); err != nil {
			return Source{}, err
		}
	} else if slices.Contains(columnNames(columns), label) {
		return Source{}, fmt.Errorf("the column %s holds the answers, so a model cannot read it", label)
	}
	t, err := s.numbers(columns)
	if err != nil {
		return Source{}, err
	}
	names, err := parseColumn(s, label, labelParser())
	if err != nil {
		return Source{}, err
	}
	t.classes, t.labels = classify(s.rowNames(path), names)
	if !s.has("split") {
		return Source{Train: t}, nil
	}
	roles, err := parseColumn(s, "split", parseRole)
	if err != nil {
		return Source{}, err
	}
	return divideBy(t, func(i int) role { return roles[i] }), nil
}

// ReadRows reads the given columns of a CSV file, as [ReadTable] does, but without labels. It also returns the line
// on which each row starts.
func ReadRows(path string, columns []string) (rows []*Image, lines []int, err error) {
	contents, err := os.ReadFile(path)
	if err == nil {
		rows, lines, err = parseRows(contents, columns)
	}
	if err != nil {
		return nil, nil, fileError(path, err)
	}
	return rows, lines, nil
}

func parseRows(contents []byte, columns []string) (rows []*Image, lines []int, err error) {
	wanted := columnNames(columns)
	// Half of the columns are enough to know the header by, so that an error can name one that is missing.
	s, err := parseSheet(contents, func(names []string) bool {
		found := func(name string) bool { return slices.Contains(names, name) }
		missing := slices.DeleteFunc(slices.Clone(wanted), found)
		return 2*len(missing) <= len(wanted)
	})
	if errors.Is(err, errNoHeader) {
		err = fmt.Errorf("no header row with the columns %.300s", strings.Join(columns, ", "))
	}
	if err != nil {
		return nil, nil, err
	}
	t, err := s.numbers(columns)
	if err != nil {
		return nil, nil, err
	}
	for i, row := range s.rows {
		img, _ := t.Image(i)
		rows, lines = append(rows, img), append(lines, row.line)
	}
	return rows, lines, nil
}

func (s sheet) rowNames(path string) (names []string) {
	for _, row := range s.rows {
		names = append(names, fmt.Sprint(path, ":", row.line))
	}
	return names
}

// measurements returns the headings of the columns to learn from. Tables are often sorted by class,
// so a row's number would give the answer away.
func (s sheet) measurements(label string) (headings []string, err error) {
	for i, name := range s.columns {
		heading := strings.TrimSpace(s.headings[i])
		filled := slices.IndexFunc(s.rows, func(row sheetRow) bool { return row.cells[i] != "" })
		switch {
		case name == label, name == "split", name == "id", strings.HasSuffix(name, "_id"):
		case name == "unnamed_0", heading == "" && (i == 0 || filled < 0): // as pandas and R write row numbers
		case heading == "":
			row := s.rows[filled]
			return nil, fmt.Errorf("line %d: %q is in column %d, which has no name", row.line, row.cells[i], i+1)
		default:
			headings = append(headings, heading)
		}
	}
	if headings == nil {
		return nil, errors.New("there are no columns of numbers beside the label")
	}
	return headings, nil
}

// numbers parses the named columns.
func (s sheet) numbers(columns []string) (*numbers, error) {
	if len(s.rows) == 0 {
		return nil, errors.New("no rows under the header")
	}
	s.columns = make([]string, len(s.headings)) // as they are written, since CD4+ is not CD4-
	for i, heading := range s.headings {
		s.columns[i] = strings.TrimSpace(heading)
	}
	places, err := findColumns(s.columns, columns)
	if err != nil {
		return nil, err
	}
	parse := s.numberParser(places)
	t := &numbers{columns: columns, values: make([]float32, len(s.rows)*len(places))}
	for j, place := range places {
		column, err := parseColumn(s, s.columns[place], parse)
		if err != nil {
			return nil, err
		}
		for i, v := range column {
			t.values[i*len(places)+j] = v
		}
	}
	return t, nil
}

var thousands = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2},\d{3}$`)

// numberParser takes a comma for a decimal mark only if these columns show that it is one:
// no cell has a point, and some cell's comma cannot be marking thousands.
func (s sheet) numberParser(places []int) func(cell string) (float32, error) {
	points, decimalCommas := false, false
	for _, row := range s.rows {
		for _, place := range places {
			cell := row.cells[place]
			if _, err := parseDecimal(cell); err == nil {
				points = points || strings.Contains(cell, ".")
				decimalCommas = decimalCommas || strings.Contains(cell, ",") && !thousands.MatchString(cell)
			}
		}
	}
	return func(cell string) (float32, error) {
		v, err := parseDecimal(cell)
		switch {
		case err != nil:
			return 0, errors.New("write a number, or remove the row or the column")
		case strings.Contains(cell, ",") && (points || !decimalCommas):
			return 0, errors.New("use one decimal mark throughout, and no marks between thousands")
		case math.Abs(v) > largestNumber:
			return 0, fmt.Errorf("write it in a larger unit, to stay within %g", largestNumber)
		case v == 0:
			return 0, nil // and not -0, so that equal rows have equal bytes
		}
		return float32(v), nil
	}
}

// largestNumber leaves float32 room for differences.
const largestNumber = 1e37
