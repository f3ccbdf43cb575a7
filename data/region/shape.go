package region

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/striate/striate/data"
)

// MaxShapes is the most that a file, a label image or a grid may give.
const MaxShapes = 250_000

var errTooMany = fmt.Errorf("more than %d regions", MaxShapes)

// A Point is a place in an image.
type Point struct{ X, Y float64 }

// A Path is a line through points.
type Path struct {
	Points []Point
	Closed bool
}

// segments calls visit with the ends of each straight piece.
func (p Path) segments(visit func(a, b Point)) {
	for i := 1; i < len(p.Points); i++ {
		visit(p.Points[i-1], p.Points[i])
	}
	if n := len(p.Points); p.Closed && n > 1 {
		visit(p.Points[n-1], p.Points[0])
	}
}

// A Shape is one region as a file gives it: by its paths, or by its pixels.
type Shape struct {
	Name   string
	Class  string // QuPath's classification
	Paths  []Path // a closed one inside another is a hole
	Pixels Pixels
	Plane  Plane
	Err    error // why it could not be read
}

// A Plane is where in a stack a shape was drawn. Each counts from 1, and is 0 if the file does not say.
type Plane struct{ Page, Z, Time int }

// OnPage returns the shapes for a page of a stack, counting from 1. Shapes that were all drawn on one plane
// serve every page. A shape serves every channel, since cells are often outlined in one and measured in another.
func OnPage(shapes []Shape, page int, at data.Position) []Shape {
	if !slices.ContainsFunc(shapes, func(s Shape) bool { return s.Err == nil && s.Plane != shapes[0].Plane }) {
		return shapes
	}
	if at.Z == 0 && at.Time == 0 {
		at.Z = page // as ImageJ and QuPath take plain pages
	} else if at.Z == 0 || at.Time == 0 {
		page = at.Z + at.Time
	}
	differ := func(a, b int) bool { return a != 0 && b != 0 && a != b }
	return slices.DeleteFunc(slices.Clone(shapes), func(s Shape) bool {
		return differ(s.Plane.Page, page) || differ(s.Plane.Z, at.Z) || differ(s.Plane.Time, at.Time)
	})
}

// Grid cuts an image into square tiles, named WIDTHxHEIGHT+X+Y. Those at the right and the bottom may be smaller.
func Grid(bounds image.Rectangle, side int) (tiles []Shape, err error) {
	if side < 1 {
		return nil, fmt.Errorf("a tile cannot be %d pixels wide", side)
	}
	side = min(side, max(bounds.Dx(), bounds.Dy(), 1))
	if ((bounds.Dx()+side-1)/side)*((bounds.Dy()+side-1)/side) > MaxShapes {
		return nil, fmt.Errorf("%w: make the tiles larger", errTooMany)
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y += side {
		for x := bounds.Min.X; x < bounds.Max.X; x += side {
			r := image.Rect(x, y, x+side, y+side).Intersect(bounds)
			tiles = append(tiles, Shape{Name: fmt.Sprintf("%dx%d+%d+%d", r.Dx(), r.Dy(), x, y), Pixels: Rectangle(r)})
		}
	}
	return tiles, nil
}

// farthest bounds a coordinate. The largest slides are a tenth as wide.
const farthest = 1e7

func (s Shape) check() error {
	for _, path := range s.Paths {
		for _, p := range path.Points {
			if !(math.Abs(p.X) < farthest && math.Abs(p.Y) < farthest) {
				return fmt.Errorf("it has a point at %g, %g, which is no place in an image", p.X, p.Y)
			}
		}
	}
	return s.Err
}

// Fill returns the pixels of an image whose centres lie inside the shape. It is an error if there are none.
func (s Shape) Fill(bounds image.Rectangle) (Pixels, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	pixels, err := s.fill(bounds)
	if err != nil || len(pixels) > 0 {
		return pixels, err
	}
	var extent image.Rectangle
	for _, path := range s.Paths {
		if !path.Closed {
			return nil, errors.New("it is a line, which has no area")
		}
		for _, p := range path.Points {
			extent = extent.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y)))))
		}
	}
	if !extent.Empty() && !extent.Overlaps(bounds) {
		return nil, fmt.Errorf("it lies outside the image, which is %dx%d", bounds.Dx(), bounds.Dy())
	}
	return nil, errors.New("it is empty: it holds no pixel of the image")
}

// fill finds where the paths cross the middle of each row, and takes the pixels between each pair of crossings.
// A centre that lies on a path belongs to what is above it or on its left, as in ImageJ.
func (s Shape) fill(bounds image.Rectangle) (pixels Pixels, _ error) {
	if s.Paths == nil {
		return s.Pixels, nil
	}
	const most = 1 << 24 // crossings
	after := func(v float64, low, high int) int { return min(max(int(math.Floor(v+0.5)), low), high) }
	var crossings []image.Point
	for _, path := range s.Paths {
		if !path.Closed {
			continue
		}
		path.segments(func(a, b Point) {
			if a.Y > b.Y {
				a, b = b, a
			}
			end := after(b.Y, bounds.Min.Y, bounds.Max.Y)
			for y := after(a.Y, bounds.Min.Y, bounds.Max.Y); y < end && len(crossings) < most; y++ {
				x := a.X + (float64(y)+0.5-a.Y)*(b.X-a.X)/(b.Y-a.Y)
				crossings = append(crossings, image.Pt(after(x, bounds.Min.X, bounds.Max.X), y))
			}
		})
	}
	if len(crossings) == most {
		return nil, errors.New("its outline is too long")
	}
	slices.SortFunc(crossings, func(a, b image.Point) int { return cmp.Or(a.Y-b.Y, a.X-b.X) })
	for pair := range slices.Chunk(crossings, 2) {
		pixels.Add(Span{pair[0].Y, pair[0].X, pair[1].X})
	}
	return pixels, nil
}

// Outline returns closed paths that run along the edges of the pixels, one side at a step.
func (p Pixels) Outline() (paths []Path) {
	// A step starts at a corner, and has the set on its right.
	type step struct{ from, way image.Point }
	var steps []step
	for _, s := range p {
		steps = append(steps, step{image.Pt(s.From, s.Y+1), image.Pt(0, -1)}, step{image.Pt(s.To, s.Y), image.Pt(0, 1)})
	}
	taken := map[step]bool{}
	for _, at := range steps {
		path := Path{Closed: true}
		for !taken[at] {
			if at.way.X == 0 {
				taken[at] = true
			}
			path.Points = append(path.Points, Point{float64(at.from.X), float64(at.from.Y)})
			at.from = at.from.Add(at.way)
			right := image.Pt(-at.way.Y, at.way.X)
			ahead := func(side image.Point) bool {
				corner := at.way.Add(side)
				return p.Contains(at.from.X+min(corner.X, 0), at.from.Y+min(corner.Y, 0))
			}
			if left := right.Mul(-1); ahead(left) {
				at.way = left
			} else if !ahead(right) {
				at.way = right
			}
		}
		if path.Points != nil {
			paths = append(paths, path)
		}
	}
	return paths
}
