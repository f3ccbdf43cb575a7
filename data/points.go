package data

import (
	"cmp"
	"errors"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ParsePoints reads a CSV file that has the columns x and y, or two columns and no header.
func ParsePoints(contents []byte) (xs, ys []float64, err error) {
	if xs, ys, err = parsePoints(contents); !errors.Is(err, errNoHeader) {
		return xs, ys, err
	}
	contents, _, _ = transform.Bytes(textunicode.BOMOverride(transform.Nop), contents) // It has been decoded once.
	for _, header := range []string{"x,y\n", "x;y\n", "x\ty\n"} {
		if xs, ys, err = parsePoints(append([]byte(header), contents...)); err == nil {
			return xs, ys, nil
		}
	}
	return nil, nil, errors.New("not a list of points: give two numbers a row, or name two columns x and y")
}

func parsePoints(contents []byte) (xs, ys []float64, err error) {
	s, err := parseSheet(contents, func(columns []string) bool { return sheet{columns: columns}.has("x", "y") })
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
