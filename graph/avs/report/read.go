// Package report compares conditions, and writes the report, from folders that striate map or package survey has
// filled. It reads only their results, so the images need not be at hand.
//
// [Compare] groups the images, reduces each image or sample to one value of each measure, and tests the groups.
// [Write] writes report.html. docs/maps.md describes both.
package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/output"
)

const summaryFile = "summary.csv"

// A folder is the results of mapping some images.
type folder struct {
	dir     string // as it was typed
	home    string // its real path
	header  []string
	columns map[string]int
	files   map[string]bool // the names in it
	images  []*image        // in the summary's order
}

// An image is a file that was mapped, with the rows of all its pages and regions.
type image struct {
	folder   *folder
	file     string // as it was typed
	path     string // absolute, with / between names
	checksum string
	rows     []row
}

// A row is a line of a summary.
type row struct {
	folder *folder
	cells  []string
	line   int
	ending string // the number that ends the names of the region's own files, if it has any
}

// get returns a cell, or "" if there is no such column.
func (r row) get(column string) string {
	if i, there := r.folder.columns[column]; there {
		return r.cells[i]
	}
	return ""
}

// number returns a measurement, or NaN if the cell is empty.
func (r row) number(column string) (float64, error) {
	text := r.get(column)
	if text == "" {
		return math.NaN(), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(x) < 1e150) {
		return 0, fmt.Errorf("%s: line %d: %s is %q, not a number", r.folder.summary(), r.line, column, text)
	}
	return x, nil
}

// output returns the name of the row's file that has a word and an extension, or "" if that was not saved.
// A region's own is preferred to its page's.
func (r row) output(word, extension string) string {
	start := strings.TrimPrefix(r.get("output"), "./") + "-" + word
	for _, name := range []string{start + r.ending + extension, start + extension} {
		if r.folder.files[name] {
			return name
		}
	}
	return ""
}

func (f *folder) summary() string { return filepath.Join(f.dir, summaryFile) }

func readFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, columns: map[string]int{}, files: map[string]bool{}}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w: name a folder that striate map wrote", err)
	}
	for _, e := range entries {
		f.files[e.Name()] = true
	}
	if f.home, err = output.RealPath(dir); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(f.summary())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: it has no %s: name the folder that striate map -o wrote", dir, summaryFile)
	} else if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).ReadAll()
	if err != nil || len(lines) == 0 || !slices.Contains(lines[0], "file") || !slices.Contains(lines[0], "angle") {
		cause := cmp.Or(err, errors.New("it lacks the columns file and angle, between commas"))
		return nil, fmt.Errorf("%s: not a summary of orientation as map writes it: %w", f.summary(), cause)
	}
	f.header = lines[0]
	for i, name := range slices.Backward(f.header) {
		f.columns[name] = i
	}
	f.gather(lines[1:])
	return f, nil
}

// gather sorts rows into their images, page by page.
func (f *folder) gather(lines [][]string) {
	images, places := map[[2]string]*image{}, map[string]int{}
	for i, cells := range lines {
		r := row{folder: f, cells: cells, line: i + 2}
		if r.get("file") == "" {
			continue
		}
		places[r.get("output")]++
		if r.ending = r.get("number"); r.ending == "" && r.get("flags") == "" { // The first release recorded neither.
			r.ending = strconv.Itoa(places[r.get("output")])
		}
		key := [2]string{cmp.Or(r.get("source"), r.get("file")), r.get("checksum")}
		if images[key] == nil {
			images[key] = &image{folder: f, file: r.get("file"), path: f.locate(r), checksum: key[1]}
			f.images = append(f.images, images[key])
		}
		images[key].rows = append(images[key].rows, r)
	}
	page := func(r row) int {
		n, _ := strconv.Atoi(r.get("page"))
		return n
	}
	for _, img := range f.images { // A spreadsheet may have sorted the rows by a measure.
		slices.SortStableFunc(img.rows, func(a, b row) int { return page(a) - page(b) })
	}
}

// locate gives the path of a row's image. The first release kept only the path that was typed.
func (f *folder) locate(r row) string {
	path := filepath.FromSlash(r.get("source"))
	if path == "" {
		path, _ = filepath.Abs(r.get("file"))
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(f.home, path)
	}
	return filepath.ToSlash(path)
}

// readHistogram returns the shares in a table of angle_deg and share, from 0 degrees.
func readHistogram(path string) ([]float64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Fields(string(text))
	if len(lines) != 1+orientation.Bins {
		return nil, fmt.Errorf("%s: not a histogram as map writes it", path)
	}
	shares := make([]float64, orientation.Bins)
	for _, line := range lines[1:] {
		first, second, _ := strings.Cut(line, ",")
		angle, errAngle := strconv.Atoi(first)
		share, errShare := strconv.ParseFloat(second, 64)
		if errAngle != nil || errShare != nil || !(0 <= share && share <= 1) {
			return nil, fmt.Errorf("%s: %q is not an angle and a share", path, line)
		}
		shares[(angle%orientation.Bins+orientation.Bins)%orientation.Bins] = share
	}
	return shares, nil
}

// distinct lists what the rows that have a result hold in a column, in the order of first sight.
func distinct(folders []*folder, column string) (values []string) {
	seen := map[string]bool{}
	for _, f := range folders {
		for _, img := range f.images {
			for _, r := range img.rows {
				if value := r.get(column); !seen[value] && r.get("error") == "" {
					seen[value], values = true, append(values, value)
				}
			}
		}
	}
	return values
}

// signed reports whether all the angles were asked for from -90 to 90.
func signed(folders []*folder) bool {
	unsigned := func(flags string) bool { return !strings.Contains(flags+" ", " -signed ") }
	return !slices.ContainsFunc(distinct(folders, "flags"), unsigned)
}
