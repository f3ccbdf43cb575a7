package data

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/internal/parallel"
)

// A Target is where an object lies, in pixels from the image's top left corner.
type Target struct {
	Box      image.Rectangle
	Fixation image.Point       // the pixel to look at, in the object
	Others   []image.Rectangle // the boxes of the image's other objects
	Mask     string            // the path of an image that is not black on the objects, or empty

	row   string // of the list that gave it
	fault error  // in that row. Only the models that use targets report it.
}

// NewTarget returns the target that is looked at in the middle of its box.
func NewTarget(box image.Rectangle) *Target {
	return &Target{Box: box, Fixation: box.Min.Add(box.Max).Div(2)}
}

// Check returns an error, which names the list's row, if the box is empty or outside the image,
// or the fixation is outside either. A box may be a pixel over, as rounding leaves it. A nil target passes.
func (t *Target) Check(img *Image) (err error) {
	if t == nil {
		return nil
	}
	box := fmt.Sprintf("the box from (%d, %d) to (%d, %d)", t.Box.Min.X, t.Box.Min.Y, t.Box.Max.X, t.Box.Max.Y)
	fixation := fmt.Sprintf("the fixation (%d, %d)", t.Fixation.X, t.Fixation.Y)
	switch {
	case t.fault != nil:
		err = t.fault
	case t.Box.Dx() < 2 || t.Box.Dy() < 2:
		err = fmt.Errorf("%s is empty: give pixels, and make it at least 2 wide and high", box)
	case !t.Box.In(img.Bounds().Inset(-1)):
		err = fmt.Errorf("%s reaches outside the image, which is %dx%d", box, img.Width, img.Height)
	case !t.Fixation.In(img.Bounds()):
		err = fmt.Errorf("%s is outside the image, which is %dx%d", fixation, img.Width, img.Height)
	case !t.Fixation.In(t.Box.Inset(-1)):
		err = fmt.Errorf("%s is outside %s", fixation, box)
	}
	return Blame(cmp.Or(t.row, "target"), err)
}

// CheckTargets reads each of d's images that has a target, and checks it.
func CheckTargets(d Dataset) error {
	return parallel.Try(d.Len(), func(i int) error {
		t := d.Label(i).Target
		if t == nil || t.row == "" { // a generator's need no check
			return nil
		}
		img, err := d.Image(i)
		if err != nil {
			return err
		}
		return t.Check(img)
	})
}

// mapped returns the target after each point x + iy of the image has moved. It has no mask.
func (t *Target) mapped(move func(x, y float64) complex128) *Target {
	around := func(box image.Rectangle) (moved image.Rectangle) {
		var xs, ys []int
		for _, p := range []image.Point{box.Min, box.Max, {box.Min.X, box.Max.Y}, {box.Max.X, box.Min.Y}} {
			z := move(float64(p.X), float64(p.Y))
			xs, ys = append(xs, int(math.Round(real(z)))), append(ys, int(math.Round(imag(z))))
		}
		return image.Rect(slices.Min(xs), slices.Min(ys), slices.Max(xs), slices.Max(ys))
	}
	z := move(float64(t.Fixation.X)+0.5, float64(t.Fixation.Y)+0.5)
	moved := &Target{Box: around(t.Box), Fixation: image.Pt(int(math.Floor(real(z))), int(math.Floor(imag(z))))}
	for _, box := range t.Others {
		moved.Others = append(moved.Others, around(box))
	}
	return moved
}

// A boxFormat names the columns of a box: its top left corner, then the opposite corner or its size.
type boxFormat struct {
	columns string
	sized   bool
}

var boxFormats = []boxFormat{
	{"x0 y0 x1 y1", false},
	{"x1 y1 x2 y2", false},
	{"xmin ymin xmax ymax", false},
	{"x_min y_min x_max y_max", false},
	{"left top right bottom", false},
	{"bx by width height", true}, // ImageJ's, whose x and y are the centroid
	{"x y width height", true},
	{"x y w h", true},
	{"x0 y0 width height", true},
	{"left top width height", true},
}

// addTargets gives each page the target in its row of a list, if there is one.
func addTargets(pages []page, s sheet, list string) {
	found := slices.IndexFunc(boxFormats, func(f boxFormat) bool { return s.has(strings.Fields(f.columns)...) })
	format := boxFormats[max(found, 0)]
	type picture struct {
		path  string
		index int
	}
	targets := map[picture][]*Target{}
	for i, row := range s.rows {
		cell := func(name string) string { return s.cell(row, name) }
		t := parseTarget(cell, format)
		if t == nil {
			continue
		}
		t.Mask, _ = parsePath(cell("mask"), filepath.Dir(list))
		t.row = fmt.Sprintf("%s: line %d", list, row.line)
		pages[i].Target = t
		in := picture{pages[i].Name, pages[i].index}
		targets[in] = append(targets[in], t)
	}
	for _, together := range targets {
		// One ring of boxes serves them all, so that a crowd takes memory in proportion.
		var ring []image.Rectangle
		for _, t := range slices.Concat(together, together) {
			ring = append(ring, t.Box)
		}
		for i, t := range together {
			t.Others = ring[i+1 : i+len(together) : i+len(together)]
		}
	}
}

// parseTarget reads a row's box and fixation. It returns nil if both are blank.
func parseTarget(cell func(column string) string, format boxFormat) *Target {
	box, errBox := parsePixels(cell, strings.Fields(format.columns)...)
	fixation, errFixation := parsePixels(cell, "fixation_x", "fixation_y")
	switch {
	case box == nil && fixation == nil:
		return nil
	case box == nil:
		return &Target{fault: errors.New("a fixation needs a box, in the columns x0, y0, x1 and y1")}
	case format.sized:
		box[1] = box[0].Add(box[1])
	}
	t := NewTarget(image.Rectangle{Min: box[0], Max: box[1]})
	if fixation != nil {
		t.Fixation = fixation[0]
	}
	t.fault = cmp.Or(errBox, errFixation)
	return t
}

// parsePixels reads pairs of cells as points. They are nil if all the cells are blank.
func parsePixels(cell func(column string) string, columns ...string) (points []image.Point, err error) {
	if !slices.ContainsFunc(columns, func(name string) bool { return cell(name) != "" }) {
		return nil, nil
	}
	pixel := func(name string) int {
		x, fault := parseDecimal(cell(name))
		if err == nil && (fault != nil || math.Abs(x) > 1e9) {
			err = fmt.Errorf("%s is %q: write a number of pixels in each of %s",
				name, cell(name), strings.Join(columns, ", "))
		}
		return int(math.Round(x))
	}
	for pair := range slices.Chunk(columns, 2) {
		points = append(points, image.Pt(pixel(pair[0]), pixel(pair[1])))
	}
	return points, err
}
