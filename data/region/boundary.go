package region

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/striate/striate/data"
)

// A Boundary is some lines and outlines as they lie in one image. Where they run along its edge or leave it,
// they are no boundary.
type Boundary struct {
	Paths []Path

	bounds        image.Rectangle
	width, height float64  // of a pixel
	inside        Pixels   // the closed paths
	columns       [][]mark // those of the image that have any marks, each from the top down
}

// A mark is a place on a boundary. They are at most a pixel apart.
type mark struct {
	Point
	angle float64 // of the boundary, in the specimen
}

// NewBoundary lays shapes on an image. Shapes that touch keep the line between them.
func NewBoundary(shapes []Shape, bounds image.Rectangle, pixel data.PixelSize) (*Boundary, error) {
	b := &Boundary{bounds: bounds}
	b.width, b.height, _ = Scale(pixel)
	var insides []Pixels
	for _, s := range shapes {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("%q: %w", s.Name, err)
		}
		inside, err := s.fill(bounds)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", s.Name, err)
		}
		insides, b.Paths = append(insides, inside), append(append(b.Paths, s.Paths...), s.Pixels.Outline()...)
	}
	b.inside = Union(insides...)
	const longest = 1 << 25 // pixels
	length := 0.0
	for _, path := range b.Paths {
		path.segments(func(p, q Point) { length += math.Hypot(q.X-p.X, q.Y-p.Y) })
	}
	if length > longest {
		return nil, fmt.Errorf("it is more than %d pixels long", longest)
	}
	columns := map[int][]mark{}
	for _, path := range b.Paths {
		for _, m := range b.marks(path) {
			columns[int(m.X)] = append(columns[int(m.X)], m)
		}
	}
	if len(columns) == 0 {
		return nil, errors.New("no part of it lies within the image")
	}
	for _, x := range slices.Sorted(maps.Keys(columns)) {
		slices.SortStableFunc(columns[x], func(a, b mark) int { return cmp.Compare(a.Y, b.Y) })
		b.columns = append(b.columns, columns[x])
	}
	return b, nil
}

// tangentReach is how many marks on each side give the direction at one, which evens out the steps of pixels.
const tangentReach = 12

func (b *Boundary) marks(path Path) (marks []mark) {
	var points []Point
	path.segments(func(p, q Point) {
		steps := math.Ceil(math.Hypot(q.X-p.X, q.Y-p.Y))
		for i := range int(steps) {
			points = append(points, between(p, q, (float64(i)+0.5)/steps))
		}
	})
	// seen gives point i, if it is on the path and clear of the image's edge.
	seen := func(i int) (Point, bool) {
		if n := len(points); path.Closed {
			i = (i%n + n) % n
		} else if i < 0 || i >= n {
			return Point{}, false
		}
		p, r := points[i], b.bounds
		return p, min(p.X-float64(r.Min.X), p.Y-float64(r.Min.Y), float64(r.Max.X)-p.X, float64(r.Max.Y)-p.Y) > 0.25
	}
	reach := min(tangentReach, max(len(points)/8, 1)) // so as not to go round a small outline
	for i := range points {
		p, ok := seen(i)
		if !ok {
			continue
		}
		var chords Point
		for _, way := range []int{-1, 1} {
			for k := 1; k <= reach; k++ {
				q, ok := seen(i + way*k)
				if !ok {
					break
				}
				chords = Point{chords.X + float64(way)*(q.X-p.X), chords.Y + float64(way)*(q.Y-p.Y)}
			}
		}
		angle := math.Atan2(-chords.Y*b.height, chords.X*b.width) * 180 / math.Pi
		marks = append(marks, mark{p, data.WrapAngle(angle)})
	}
	return marks
}

// Nearest is the part of a boundary that is nearest to a pixel.
type Nearest struct {
	Distance float64 // in [Scale]'s unit; negative inside a closed outline
	Angle    float64 // of the boundary there, in degrees
}

// Row gives what is nearest to each pixel of a row of the image.
//
// The squared distance to a mark is a parabola along the row. Each column offers its nearest mark, and one sweep
// finds the lowest of their parabolas (Felzenszwalb and Huttenlocher's distance transform).
func (b *Boundary) Row(y int) []Nearest {
	type parabola struct{ x, floor, from, angle float64 } // (X - x)² + floor, which is the lowest for X > from
	middle, lowest := float64(y)+0.5, make([]parabola, 0, len(b.columns))
	for _, column := range b.columns {
		i := sort.Search(len(column)-1, func(i int) bool { return column[i].Y+column[i+1].Y > 2*middle })
		rise := (column[i].Y - middle) * b.height / b.width
		p := parabola{x: column[i].X, floor: rise * rise, from: math.Inf(-1), angle: column[i].angle}
		for ; len(lowest) > 0; lowest = lowest[:len(lowest)-1] {
			q := lowest[len(lowest)-1]
			if p.from = (p.x+q.x)/2 + (p.floor-q.floor)/(2*(p.x-q.x)); p.from > q.from {
				break
			}
		}
		lowest = append(lowest, p)
	}
	row := make([]Nearest, b.bounds.Dx())
	for i := range row {
		x := float64(b.bounds.Min.X+i) + 0.5
		for len(lowest) > 1 && lowest[1].from < x {
			lowest = lowest[1:]
		}
		p := lowest[0]
		row[i] = Nearest{b.width * math.Sqrt((x-p.x)*(x-p.x)+p.floor), p.angle}
	}
	for inside := b.inside.from(b.bounds.Min.X, y); len(inside) > 0 && inside[0].Y == y; inside = inside[1:] {
		for x := inside[0].From; x < inside[0].To; x++ {
			row[x-b.bounds.Min.X].Distance *= -1
		}
	}
	return row
}

// A Band is the pixels whose distance from a boundary is in some range.
type Band struct {
	From, To float64 // negative inside a closed outline
	Pixels   Pixels
}

// Bands cuts the image into bands of a width in [Scale]'s unit, from the innermost outward.
func (b *Boundary) Bands(width float64) (bands []Band, _ error) {
	if !(width >= b.width) {
		return nil, fmt.Errorf("bands of %g are narrower than a pixel, which is %g", width, b.width)
	}
	sets := map[int]Pixels{}
	for y := b.bounds.Min.Y; y < b.bounds.Max.Y; y++ {
		row := b.Row(y)
		band := func(x int) int { return int(math.Floor(row[x].Distance / width)) }
		for from, to := 0, 0; from < len(row); from = to {
			i := band(from)
			for to < len(row) && band(to) == i {
				to++
			}
			sets[i] = append(sets[i], Span{y, b.bounds.Min.X + from, b.bounds.Min.X + to})
		}
	}
	for _, i := range slices.Sorted(maps.Keys(sets)) {
		bands = append(bands, Band{float64(i) * width, float64(i+1) * width, sets[i]})
	}
	return bands, nil
}
