package data

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Tracer gives the centre lines of an image's fibres, made or read on demand.
type Tracer interface{ Trace() ([]Point, error) }

// A Point is a place on a fibre's centre line.
type Point struct {
	X, Y     float32 // pixels right and down from the top left pixel's centre
	Angle    float32 // degrees, on the grid of pixels
	Length   float32 // of the fibre that the point stands for, in pixels; 0 if unknown
	Width    float32 // of the fibre, in pixels; 0 if unknown
	Crossing bool    // another fibre crosses here
}

// A Tracing is a [Tracer] whose points are at hand.
type Tracing struct{ Points []Point }

// Trace implements [Tracer].
func (t *Tracing) Trace() ([]Point, error) { return t.Points, nil }

// tracingPath is that of the CSV that has an image's name, or "" if there is none.
func tracingPath(image string) string {
	for _, extension := range []string{".csv", ".CSV"} {
		path := strings.TrimSuffix(image, filepath.Ext(image)) + extension
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// IsTraced reports whether a folder's own images, and not those in folders below it, have CSVs of their names.
func IsTraced(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		path := filepath.Join(dir, entry.Name())
		isTable := strings.EqualFold(filepath.Ext(path), ".csv")
		return !entry.IsDir() && !isTable && tracingPath(path) != "" && isImage(path)
	})
}

// Traced reads a dataset, with no classes, of the images in and below a folder. Each has a CSV of its name, as
// [ReadTracing] reads it.
func (r Reader) Traced(dir string) (Source, error) {
	var pages []page
	for _, f := range Files(dir) {
		path := tracingPath(f.Path)
		switch {
		case f.Err != nil:
			return Source{}, f.Err
		case path == "":
			return Source{}, fileError(f.Path, errors.New("it has no tracing: add a CSV of its name, or move it away"))
		case r.Pages(f.Path) > 1:
			return Source{}, fileError(f.Path, errors.New("a tracing is of one picture, but this is a stack"))
		}
		tracing, err := ReadTracing(path)
		if err != nil {
			return Source{}, err
		}
		pages = append(pages, page{Label: Label{Name: f.Path, Class: -1, Angle: math.NaN(), Tracing: tracing}})
	}
	return Source{Train: r.newFileSet(nil, pages)}, nil
}

// ReadTracing reads a CSV with a row for each point, and the columns x, y and angle_deg. It may also have crossing
// (0 or 1), width and length. With lengths, it is taken to trace all of the image's structure.
func ReadTracing(path string) (*Tracing, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	points, err := parseTracing(contents)
	if err != nil {
		return nil, fileError(path, err)
	}
	return &Tracing{points}, nil
}

func parseTracing(contents []byte) ([]Point, error) {
	angleOf := func(s sheet) string { return s.find(append(slices.Clone(angleColumns), "angle")...) }
	s, err := parseSheet(contents, func(columns []string) bool {
		header := sheet{columns: columns}
		return header.has("x", "y") && angleOf(header) != ""
	})
	switch {
	case errors.Is(err, errNoHeader):
		return nil, errors.New("no header row with the columns x, y and angle_deg")
	case err != nil:
		return nil, err
	case len(s.rows) == 0 && !s.has("length"):
		return nil, errors.New("no points: trace some, or add the column length if the image has no structure")
	}
	numbers := func(name string, least, most float64) []float64 {
		if err != nil || !s.has(name) {
			return make([]float64, len(s.rows))
		}
		var column []float64
		column, err = parseColumn(s, name, func(cell string) (float64, error) {
			cell, _ = cutDegrees(cell)
			if x, err := parseDecimal(cell); err == nil && least <= x && x <= most {
				return x, nil
			}
			return 0, fmt.Errorf("write a number from %g to %g", least, most)
		})
		return column
	}
	const furthest, widest = 1e6, 1000 // pixels
	xs, ys := numbers("x", -widest, furthest), numbers("y", -widest, furthest)
	angles, crossings := numbers(angleOf(s), -360, 360), numbers("crossing", 0, 1)
	widths, lengths := numbers("width", 0, widest), numbers("length", 1e-6, widest)
	if err != nil {
		return nil, err
	} else if angleOf(s) == "angle" && couldBeRadians(angles) {
		return nil, errors.New("the column angle may be in radians: give degrees, and name it angle_deg")
	}
	points := make([]Point, len(s.rows))
	for i := range points {
		points[i] = Point{
			X: float32(xs[i]), Y: float32(ys[i]), Angle: float32(WrapAngle(angles[i])),
			Length: float32(lengths[i]), Width: float32(widths[i]), Crossing: crossings[i] != 0,
		}
	}
	return points, nil
}

// WriteTracing writes points as [ReadTracing] reads them, with their lengths, which must be known.
func WriteTracing(w io.Writer, points []Point) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "x,y,angle_deg,length,width")
	for _, p := range points {
		fmt.Fprintf(out, "%.2f,%.2f,%.2f,%.4g,%.3g\n", p.X, p.Y, p.Angle, p.Length, p.Width)
	}
	return out.Flush()
}
