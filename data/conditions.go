package data

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Condition is a row of a table that says how images were treated.
type Condition struct {
	File   string // an image's path or name, or a folder's, as it is written
	Group  string // "" if the table gives only samples
	Sample string // the animal, donor or dish; "" if the table gives only groups
	Line   int
}

// The headings that a table of conditions may have, the preferred first.
var (
	subjectColumns = append(slices.Clone(fileColumns), "image_name", "folder")
	groupColumns   = []string{"condition", "group", "treatment", "genotype"}
	sampleColumns  = []string{"sample", "sample_id", "sample_name"}
)

// NamesConditions reports whether any of a table's headings is one that [ReadConditions] takes groups or samples from.
func NamesConditions(headings []string) bool {
	return sheet{columns: columnNames(headings)}.find(slices.Concat(groupColumns, sampleColumns)...) != ""
}

// ReadConditions reads a CSV file with the column file, and condition or sample or both.
// If by is not empty, it names the column to take in place of condition.
func ReadConditions(path, by string) ([]Condition, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	conditions, err := parseConditions(contents, by)
	if err != nil {
		return nil, fileError(path, err)
	}
	return conditions, nil
}

func parseConditions(contents []byte, by string) ([]Condition, error) {
	s, err := parseSheet(contents, func(columns []string) bool {
		return len(columns) > 1 && sheet{columns: columns}.find(subjectColumns...) != ""
	})
	if errors.Is(err, errNoHeader) {
		return nil, errors.New("no header row with the columns file and condition")
	} else if err != nil {
		return nil, err
	}
	group, sample := s.find(groupColumns...), s.find(sampleColumns...)
	if by != "" {
		group = s.find(columnNames([]string{by})...)
	}
	switch {
	case group == "" && (by != "" || sample == ""):
		return nil, fmt.Errorf("no column is named %s: the columns are %.200s",
			cmp.Or(by, "condition"), strings.Join(s.columns, ", "))
	case len(s.rows) == 0:
		return nil, errors.New("no rows under the header")
	}

	files, errFiles := parseColumn(s, s.find(subjectColumns...), filled)
	groups, errGroups := namesIn(s, group)
	samples, errSamples := namesIn(s, sample)
	if err := cmp.Or(errFiles, errGroups, errSamples); err != nil {
		return nil, err
	}
	conditions := make([]Condition, len(s.rows))
	for i, row := range s.rows {
		conditions[i] = Condition{File: files[i], Group: groups[i], Sample: samples[i], Line: row.line}
	}
	return conditions, nil
}

func filled(cell string) (string, error) {
	if cell == "" {
		return "", errors.New("fill it in, or remove the row")
	}
	return cell, nil
}

// namesIn reads a column of names, which are all empty if there is no such column.
// Names that differ only in letter case, spaces, a last full stop or the form of a letter, as µ and μ do,
// are refused, as they may or may not be one.
func namesIn(s sheet, column string) ([]string, error) {
	if column == "" {
		return make([]string, len(s.rows)), nil
	}
	spellings := map[string]string{}
	return parseColumn(s, column, func(cell string) (string, error) {
		cell = strings.Join(strings.Fields(norm.NFC.String(cell)), " ")
		key := strings.Map(func(r rune) rune {
			if r == ' ' || !unicode.IsGraphic(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, strings.TrimRight(norm.NFKC.String(cell), "."))
		if earlier, seen := spellings[key]; seen && earlier != cell {
			return "", fmt.Errorf("an earlier row has %q: spell each %s one way", earlier, column)
		}
		spellings[key] = cell
		return filled(cell)
	})
}
