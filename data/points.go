package data

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// ParsePoints reads a CSV file that has the columns x and y, or two columns and no header.
func ParsePoints(contents []byte) (xs, ys []float64, err error) {
	s, err := parseSheet(contents, func(columns []string) bool { return sheet{columns: columns}.has("x", "y") })
	if errors.Is(err, errNoHeader) {
		s, err = barePoints(contents)
	}
	if err != nil {
		return nil, nil, err
	}
	number := func(cell string) (float64, error) {
		v, err := parseDecimal(cell)
		if err != nil {
			return 0, errors.New("give a number of pixels")
		}
		return v, nil
	}
	xs, errX := parseColumn(s, "x", number)
	ys, errY := parseColumn(s, "y", number)
	return xs, ys, cmp.Or(errX, errY)
}

// barePoints reads the rows from the first that holds a number, whose separator is that of all.
func barePoints(contents []byte) (sheet, error) {
	text, err := plainText(contents)
	if err != nil {
		return sheet{}, err
	}
	isNumber := func(cell string) bool {
		_, err := parseDecimal(strings.TrimSpace(cell))
		return err == nil
	}
	for above := 0; text != "" && above < 100; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ";\t," { // The comma comes last, as it may be a decimal one.
			cells, _ := newCSV(line, separator).Read()
			if len(cells) < 2 || !slices.ContainsFunc(cells, isNumber) {
				continue
			} else if strings.Join(cells[2:], "") != "" {
				return sheet{}, errNoPoints
			}
			s := sheet{headings: []string{"x", "y"}, columns: []string{"x", "y"}}
			err := s.readRows(newCSV(text, separator), above)
			return s, err
		}
		text = rest
	}
	return sheet{}, errNoPoints
}

var errNoPoints = errors.New("not a list of points: give two numbers a row, or name two columns x and y")
