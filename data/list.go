package data

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The headings that a list's columns may have, the preferred first.
var (
	fileColumns  = []string{"file", "filename", "file_name", "path", "image"}
	labelColumns = []string{"label", "class"}
	angleColumns = []string{"angle_deg", "angle_degrees", "orientation_deg"}
)

// List reads a dataset from a CSV file with the columns file, then label or angle_deg, and optionally page and split.
// Paths are relative to the CSV, and pages count from 1. Labels are angles by the rule of [Reader.Folder], and
// angle_deg is preferred to them. An angle_deg of null, none or NaN means no orientation. The columns x0, y0, x1 and
// y1, or x, y, width and height, and fixation_x and fixation_y, give a row its [Target].
func (r Reader) List(csvPath string) (Source, error) { return r.readList(csvPath, func(sheet) {}) }

// readList reads a list, after edit has seen its table.
func (r Reader) readList(csvPath string, edit func(sheet)) (Source, error) {
	contents, err := os.ReadFile(csvPath)
	if err != nil {
		return Source{}, fileError(csvPath, err)
	}
	s, err := parseListSheet(contents)
	if err != nil {
		return Source{}, fileError(csvPath, err)
	}
	edit(s)
	source, err := r.listed(s, csvPath)
	if err != nil {
		return Source{}, fileError(csvPath, err)
	}
	return source, nil
}

func parseListSheet(contents []byte) (sheet, error) {
	var nearest sheet // the likeliest header, for the error
	s, err := parseSheet(contents, func(columns []string) bool {
		header := sheet{columns: columns}
		hasFile := header.find(fileColumns...) != ""
		if nearest.find(fileColumns...) == "" && (hasFile || len(columns) > len(nearest.columns)) {
			nearest = header
		}
		return hasFile && header.find(slices.Concat(labelColumns, angleColumns, []string{"angle"})...) != ""
	})
	switch {
	case errors.Is(err, errNoHeader) && len(nearest.columns) > 1:
		return s, fmt.Errorf("%w: the columns are %.200s", errNoListHeader, strings.Join(nearest.columns, ", "))
	case errors.Is(err, errNoHeader):
		return s, errNoListHeader
	case err == nil && len(s.rows) == 0:
		return s, errors.New("no rows under the header")
	}
	return s, err
}

var errNoListHeader = errors.New("no header row with the columns file and label, or file and angle_deg")

// listed returns the dataset that a list's table describes.
func (r Reader) listed(s sheet, csvPath string) (Source, error) {
	dir := filepath.Dir(csvPath)
	paths, err := parseColumn(s, s.find(fileColumns...), func(cell string) (string, error) {
		return parsePath(cell, dir)
	})
	if err != nil {
		return Source{}, err
	}
	classes, labels, err := listLabels(s, paths)
	if err != nil {
		return Source{}, err
	}
	indices, roles := slices.Repeat([]int{everyPage}, len(paths)), make([]role, len(paths))
	if s.has("page") {
		if indices, err = r.listPages(s, paths); err != nil {
			return Source{}, err
		}
	}
	if err := r.checkPredicted(s, paths, indices); err != nil {
		return Source{}, err
	}
	if s.has("split") {
		if roles, err = parseColumn(s, "split", parseRole); err != nil {
			return Source{}, err
		}
	}
	pages := make([]page, len(paths))
	for i, label := range labels {
		pages[i] = page{Label: label, index: indices[i], role: roles[i]}
	}
	addTargets(pages, s, csvPath)
	return divide(r.newFileSet(classes, pages)), nil
}

// listPages reads the page column, as indices from 0.
func (r Reader) listPages(s sheet, paths []string) ([]int, error) {
	indices, err := parseColumn(s, "page", parsePage)
	counts := map[string]int{}
	for i, index := range indices {
		if index < 1 {
			continue
		}
		path := paths[i]
		if counts[path] == 0 {
			stack, err := r.Open(path)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", s.rows[i].line, err)
			}
			counts[path] = stack.Len()
			stack.Close()
		}
		if index >= counts[path] {
			return nil, fmt.Errorf("line %d: page is %d, but %q has %d: correct it, or rename the column",
				s.rows[i].line, index+1, path, counts[path])
		}
	}
	return indices, err
}

// checkPredicted refuses rows that predict wrote of other pixels than the reader would give: of a region, or of
// another channel. In any other list, columns of those names are the user's own.
func (r Reader) checkPredicted(s sheet, paths []string, indices []int) error {
	if !s.has("confidence", "error", "region", "channel") {
		return nil
	}
	channels := map[string][]int{} // of each file's pages
	for i, row := range s.rows {
		if region := s.cell(row, "region"); region != "" {
			return fmt.Errorf("line %d: the answer is for the region %q, but a list's rows are whole images: "+
				"crop them, or remove the column region", row.line, region)
		}
		channel, _ := strconv.Atoi(s.cell(row, "channel"))
		if channel == 0 {
			continue
		}
		if _, known := channels[paths[i]]; !known {
			channels[paths[i]] = r.channelsOf(paths[i])
		}
		if read, page := channels[paths[i]], max(indices[i], 0); page < len(read) && read[page] != channel {
			return fmt.Errorf("line %d: the answer is for channel %d, which is not what would be read: "+
				"give the -channel that predict had, or remove the column channel", row.line, channel)
		}
	}
	return nil
}

// channelsOf gives the channel of each page. It is nil for a file that cannot be opened, which is reported on use.
func (r Reader) channelsOf(path string) (channels []int) {
	stack, err := r.Open(path)
	if err != nil {
		return nil
	}
	defer stack.Close()
	for i := range stack.Len() {
		channels = append(channels, stack.Position(i).Channel)
	}
	return channels
}

// listLabels reads what each row's image shows.
func listLabels(s sheet, paths []string) (classes []string, labels []Label, err error) {
	column := angleColumn(s)
	if column == "" {
		column = s.find(labelColumns...)
		names, err := parseColumn(s, column, labelParser())
		if err != nil {
			return nil, nil, err
		}
		if classes, labels = classify(paths, names); Oriented(classes) || !orientationsAndWords(classes) {
			return classes, labels, nil
		}
	}
	for _, row := range s.rows {
		if column == "angle" && s.cell(row, column) == "" && s.cell(row, "confidence") != "" {
			row.cells[slices.Index(s.columns, column)] = "none" // as predict writes no answer
		}
	}
	angles, err := parseColumn(s, column, parseAngle)
	if column == "angle" && couldBeRadians(angles) {
		return nil, nil, errors.New("the column angle may be in radians: give degrees, and name it angle_deg")
	}
	labels = make([]Label, len(angles))
	for i, angle := range angles {
		labels[i] = AngleLabel(paths[i], angle)
	}
	return Orientations(), labels, err
}

// angleColumn returns the column of angles, or "" if the labels are to be used. A heading with no unit gives way to
// labels, unless they only round the angles to their classes, as those that predict writes do.
func angleColumn(s sheet) string {
	if column := s.find(angleColumns...); column != "" {
		return column
	}
	label := s.find(labelColumns...)
	if label == "" {
		return "angle"
	}
	filled := false
	for _, row := range s.rows {
		name := s.cell(row, label)
		if name != "" && !isNone(name) && !slices.Contains(Orientations(), name) {
			return ""
		}
		if angle, err := parseAngle(s.cell(row, "angle")); err == nil && !math.IsNaN(angle) {
			filled = true
		}
	}
	if !filled {
		return ""
	}
	return "angle"
}

// couldBeRadians reports whether no angle is past a full turn in radians, and some have a fraction.
func couldBeRadians(angles []float64) bool {
	large := slices.ContainsFunc(angles, func(angle float64) bool { return math.Abs(angle) > 2*math.Pi })
	fraction := slices.ContainsFunc(angles, func(angle float64) bool { return angle > math.Floor(angle) })
	return fraction && !large
}

// orientationsAndWords reports whether the classes are the four orientations and a few words, such as none or n/a,
// which must not make plain classes of them all.
func orientationsAndWords(classes []string) bool {
	numbers := slices.DeleteFunc(slices.Clone(classes), func(name string) bool {
		_, err := parseDecimal(name)
		return err != nil
	})
	return fourOrientations(numbers) && len(classes) < 2*len(numbers)
}

func parsePath(cell, dir string) (string, error) {
	path := filepath.FromSlash(strings.ReplaceAll(cell, `\`, "/"))
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	case path == "" || strings.HasPrefix(path[1:], ":/"): // a Windows drive, on another system
		return "", errors.New("give the image's path from the list's folder")
	}
	return filepath.Join(dir, path), nil
}

func parsePage(cell string) (index int, err error) {
	if cell == "" {
		return everyPage, nil
	}
	number, err := parseDecimal(cell)
	if err != nil || number < 1 || number > math.MaxInt32 || number != math.Floor(number) {
		return 0, errors.New("count pages from 1, or leave it blank for all the file's pages")
	}
	return int(number) - 1, nil
}

func parseRole(cell string) (role, error) {
	if r := roleOf(cell); r != unsplit {
		return r, nil
	}
	return unsplit, errors.New("write train, val or test")
}

func isNone(cell string) bool {
	return slices.Contains([]string{"null", "none", "nan"}, strings.ToLower(cell))
}

func parseAngle(cell string) (float64, error) {
	if isNone(cell) {
		return math.NaN(), nil
	}
	number, _ := cutDegrees(cell)
	angle, err := parseDecimal(number)
	if err != nil {
		return 0, errors.New("write a number of degrees, or none for no orientation")
	}
	return angle, nil
}

// labelParser returns a parser that refuses labels which differ only in letter
// case or in how accents are encoded, since they may or may not be one class.
func labelParser() func(cell string) (string, error) {
	spellings := map[string]string{}
	return func(cell string) (string, error) {
		key := strings.ToLower(norm.NFKC.String(cell))
		if cell == "" {
			return "", errors.New("name the class, or remove the row")
		}
		if earlier, ok := spellings[key]; ok && earlier != cell {
			return "", fmt.Errorf("an earlier row has %q: spell each class one way", earlier)
		}
		spellings[key] = cell
		return cell, nil
	}
}
