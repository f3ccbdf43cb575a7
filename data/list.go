package data

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// List reads a dataset from a CSV file with the columns file, then label or
// angle_deg, and optionally split. Paths are relative to the CSV. Labels are
// angles by the rule of [Reader.Folder], and angle_deg is preferred to them.
func (r Reader) List(csvPath string) (Source, error) {
	contents, err := os.ReadFile(csvPath)
	if err != nil {
		return Source{}, fileError(csvPath, err)
	}
	source, err := r.parseList(contents, filepath.Dir(csvPath))
	if err != nil {
		return Source{}, fileError(csvPath, err)
	}
	return source, nil
}

func (r Reader) parseList(contents []byte, dir string) (Source, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), contents)
	if err != nil {
		return Source{}, err
	}
	rows, err := readRows(text)
	if err != nil {
		return Source{}, err
	}
	var paths, names []string
	var angles []Label
	var roles []role
	for _, row := range rows {
		path := filepath.FromSlash(strings.ReplaceAll(row.cells["file"], `\`, "/"))
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		paths, names = append(paths, path), append(names, row.cells["label"])
		roles = append(roles, splits[strings.ToLower(row.cells["split"])])
		if cell, ok := row.cells["angle_deg"]; ok {
			number, _ := cutDegrees(cell)
			a, err := parseDecimal(number)
			if err != nil {
				a = math.NaN()
			}
			angles = append(angles, AngleLabel(path, a))
		}
	}
	if angles != nil {
		return divide(fileSet{r, Orientations(), angles}, roles), nil
	}
	return divide(r.classify(paths, names), roles), nil
}

type listRow struct{ cells map[string]string }

func readRows(text []byte) (rows []listRow, err error) {
	c := csv.NewReader(bytes.NewReader(text))
	header, err := c.Read()
	if err != nil || !slices.Contains(header, "file") {
		return nil, errors.New("no header")
	}
	for {
		rec, err := c.Read()
		if errors.Is(err, io.EOF) && rows != nil {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w", err)
		}
		row := listRow{map[string]string{}}
		for i, h := range header {
			row.cells[h] = rec[i]
		}
		rows = append(rows, row)
	}
}
