package region

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/striate/striate/data"
)

// maxBytes bounds a file of outlines, and what a zip file unpacks to.
const maxBytes = 1 << 30

var errTooLarge = errors.New("more than 1 GB of outlines")

var parsers = map[string]func(contents []byte) ([]Shape, error){
	".roi":     parseLoneROI,
	".zip":     parseROISet,
	".geojson": parseGeoJSON,
	".json":    parseGeoJSON,
	".csv":     parsePoints,
}

// parseLoneROI reads a file of one ROI, whose own faults stay with its shape.
//
//nolint:unparam // It has the form of the other parsers.
func parseLoneROI(contents []byte) ([]Shape, error) { return []Shape{parseROI(contents)}, nil }

// IsOutlines reports whether a file's extension is that of outlines, and not of an image.
func IsOutlines(file string) bool { return parsers[strings.ToLower(filepath.Ext(file))] != nil }

// Read reads the shapes of a .roi, .zip, .geojson, .json or .csv file, or of the first page of a label image.
// No two have one name. A shape that is malformed holds its own error, and the rest are read.
func Read(file string) ([]Shape, error) {
	if !IsOutlines(file) {
		stack, err := data.DefaultReader().Open(file)
		if err != nil {
			return nil, err
		}
		defer stack.Close()
		labels, err := stack.Labels(0)
		if err != nil {
			return nil, err
		}
		shapes, err := FromLabels(labels)
		return shapes, data.Blame(file, err)
	}
	shapes, err := readOutlines(file)
	if err != nil {
		return nil, data.Blame(file, err)
	}
	if len(shapes) == 1 {
		shapes[0].Name = cmp.Or(shapes[0].Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	}
	nameApart(shapes)
	return shapes, nil
}

func readOutlines(file string) ([]Shape, error) {
	switch info, err := os.Stat(file); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not an ordinary file")
	case info.Size() > maxBytes:
		return nil, errTooLarge
	}
	contents, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parsers[strings.ToLower(filepath.Ext(file))](contents)
}

// nameApart numbers the shapes that have no name, and gives a name that is taken ~2, ~3 and so on.
// Shapes on different planes may share a name, as a cell does that is followed through time.
func nameApart(shapes []Shape) {
	type key struct {
		name  string
		plane Plane
	}
	uses := map[key]int{}
	for i := range shapes {
		s := &shapes[i]
		first := key{cmp.Or(s.Name, fmt.Sprint(i+1)), s.Plane}
		for s.Name = first.name; uses[key{s.Name, s.Plane}] > 0; s.Name = fmt.Sprint(first.name, "~", uses[first]) {
			uses[first]++
		}
		uses[key{s.Name, s.Plane}] = 1
	}
}

// parseROISet reads a zip file of ROIs, as ImageJ's ROI Manager and Cellpose save it.
func parseROISet(contents []byte) (shapes []Shape, _ error) {
	archive, err := zip.NewReader(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return nil, err
	}
	room := uint64(maxBytes)
	for _, f := range archive.File {
		name := path.Base(f.Name)
		if !strings.EqualFold(path.Ext(name), ".roi") || strings.HasPrefix(name, "._") { // macOS adds the latter
			continue
		}
		if len(shapes) == MaxShapes {
			return nil, errTooMany
		} else if f.UncompressedSize64 > room { // The reader holds each file to the size that it declares.
			return nil, errTooLarge
		}
		room -= f.UncompressedSize64
		roi, err := unpack(f)
		shape := Shape{Err: err}
		if err == nil {
			shape = parseROI(roi)
		}
		shape.Name = cmp.Or(shape.Name, name[:len(name)-len(".roi")])
		shapes = append(shapes, shape)
	}
	if shapes == nil {
		return nil, errors.New("the zip file holds no .roi files")
	}
	return shapes, nil
}

func unpack(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// parsePoints reads one line, as CurveAlign saves a boundary: MATLAB puts the centre of the first pixel at 1, 1.
// It is closed if it ends where it starts.
func parsePoints(contents []byte) ([]Shape, error) {
	xs, ys, err := data.ParsePoints(contents)
	if err != nil {
		return nil, err
	}
	if len(xs) < 2 {
		return nil, errors.New("a line needs two points or more")
	}
	var line Path
	for i := range xs {
		line.Points = append(line.Points, Point{xs[i] - 0.5, ys[i] - 0.5})
	}
	line.Closed = line.Points[0] == line.Points[len(xs)-1]
	return []Shape{{Paths: []Path{line}}}, nil
}
