package region

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf16"
)

// The places of an ImageJ ROI's fields, which are big-endian, as ij.io.RoiDecoder lists them.
const (
	atVersion     = 4
	atKind        = 6
	atBounds      = 8  // top, left, bottom and right
	atCount       = 16 // of points
	atFloats      = 18 // a line's ends, a box's corner and size, or a count that is too large for atCount
	atPathLength  = 36 // of a composite shape, in floats
	atSubtype     = 48
	atOptions     = 50
	atCornerSize  = 54
	atPage        = 56
	atMore        = 60 // the place of a second header
	atCoordinates = 64

	// In the second header:
	atZ          = 8
	atTime       = 12
	atName       = 16
	atNameLength = 20
)

// The kinds of ROI.
const (
	roiPolygon = iota
	roiRectangle
	roiOval
	roiLine
	roiFreeLine
	roiPolyline
	_
	roiFreehand
	roiTraced
	roiAngle
	roiPoints
)

const (
	optionSpline   = 1
	optionSubPixel = 128
	subtypeText    = 1
	subtypeImage   = 4
)

var errCutShort = errors.New("the ROI is cut short")

// An roi is the bytes of a file. What lies past its end reads as 0.
type roi []byte

func (r roi) holds(at, n int) bool { return at >= 0 && n >= 0 && n <= len(r)-at }

func (r roi) unsigned(at int) int { return int(binary.BigEndian.Uint16(r[at:])) }

// short is signed down to -5000, and unsigned beyond, so that it reaches across a large image.
func (r roi) short(at int) float64 { return float64((r.unsigned(at)+5000)%(1<<16) - 5000) }

func (r roi) long(at int) int {
	if !r.holds(at, 4) {
		return 0
	}
	return int(int32(binary.BigEndian.Uint32(r[at:])))
}

func (r roi) float(at int) float64 { return float64(math.Float32frombits(uint32(r.long(at)))) }

func (r roi) point(at int) Point { return Point{r.float(at), r.float(at + 4)} }

func (r roi) subPixel(since int) bool {
	return r.unsigned(atOptions)&optionSubPixel != 0 && r.unsigned(atVersion) >= since
}

func parseROI(contents []byte) Shape {
	if !bytes.HasPrefix(contents, []byte("Iout")) {
		return Shape{Err: errors.New("not an ImageJ ROI")}
	} else if len(contents) < atCoordinates {
		return Shape{Err: errCutShort}
	}
	r := roi(contents)
	s := Shape{Plane: Plane{Page: max(r.long(atPage), 0)}}
	if more := r.long(atMore); more > 0 && r.holds(more, atNameLength+4) {
		if z, time := max(r.long(more+atZ), 0), max(r.long(more+atTime), 0); z > 0 || time > 0 {
			s.Plane = Plane{Z: z, Time: time}
		}
		if at, n := r.long(more+atName), r.long(more+atNameLength); at > 0 && n < 1<<16 && r.holds(at, 2*n) {
			letters := make([]uint16, max(n, 0))
			for i := range letters {
				letters[i] = uint16(r.unsigned(at + 2*i))
			}
			s.Name = string(utf16.Decode(letters))
		}
	}
	s.Paths, s.Err = r.paths()
	return s
}

func (r roi) paths() ([]Path, error) {
	if n := r.long(atPathLength); n > 0 {
		return r.composite(n)
	}
	if subtype := r.unsigned(atSubtype); subtype == subtypeText || subtype == subtypeImage {
		return nil, errors.New("it is a caption or a picture, and no outline")
	}
	corner := Point{r.short(atBounds + 2), r.short(atBounds)}
	switch kind := r[atKind]; kind {
	case roiRectangle, roiOval:
		size := Point{r.short(atBounds+6) - corner.X, r.short(atBounds+4) - corner.Y}
		if r.subPixel(223) {
			corner, size = r.point(atFloats), r.point(atFloats+8)
		}
		rounding := size
		if diameter := max(r.short(atCornerSize), 0); kind == roiRectangle {
			rounding = Point{min(diameter, size.X), min(diameter, size.Y)}
		}
		return []Path{roundedBox(corner, size, rounding)}, nil
	case roiLine:
		return []Path{throughCentres([]Point{r.point(atFloats), r.point(atFloats + 8)})}, nil
	case roiPolygon, roiFreehand, roiTraced, roiFreeLine, roiPolyline, roiAngle:
		points, err := r.points(corner)
		path := Path{points, true}
		if kind == roiFreeLine || kind == roiPolyline || kind == roiAngle {
			path = throughCentres(points)
		}
		if r.unsigned(atOptions)&optionSpline != 0 {
			path = spline(path)
		}
		return []Path{path}, err
	case roiPoints:
		return nil, errors.New("it marks points, and is no outline")
	default:
		return nil, fmt.Errorf("an ROI of an unknown kind, %d", kind)
	}
}

// throughCentres makes a line, whose coordinates ImageJ counts from the centre of the first pixel.
func throughCentres(points []Point) Path {
	for i, p := range points {
		points[i] = Point{p.X + 0.5, p.Y + 0.5}
	}
	return Path{Points: points}
}

// points reads every x and then every y, from the corner. With sub-pixel resolution they follow again, as floats.
func (r roi) points(corner Point) ([]Point, error) {
	n, each := r.unsigned(atCount), 4
	if n == 0 {
		n = r.long(atFloats)
	}
	if r.subPixel(222) {
		each = 12
	}
	if n < 0 || n > (len(r)-atCoordinates)/each {
		return nil, errCutShort
	}
	points := make([]Point, n)
	for i := range points {
		if at := atCoordinates; r.subPixel(222) {
			points[i] = Point{r.float(at + 4*(n+i)), r.float(at + 4*(2*n+i))}
		} else {
			points[i] = Point{corner.X + max(r.short(at+2*i), 0), corner.Y + max(r.short(at+2*(n+i)), 0)}
		}
	}
	return points, nil
}

// composite reads n floats of a java.awt.geom.PathIterator: each verb, and then its points.
func (r roi) composite(n int) (paths []Path, _ error) {
	const move, line, quadratic, cubic, closePath = 0, 1, 2, 3, 4
	if n > (len(r)-atCoordinates)/4 {
		return nil, errCutShort
	}
	for at, end := atCoordinates, atCoordinates+4*n; at < end; {
		verb := r.float(at)
		at += 4
		if verb == closePath {
			continue
		}
		if verb == move {
			paths = append(paths, Path{Closed: true})
		} else if paths == nil || verb != line && verb != quadratic && verb != cubic {
			return nil, errors.New("the ROI's path is damaged")
		}
		path, count := &paths[len(paths)-1], max(int(verb), 1)
		if at+8*count > end {
			return nil, errCutShort
		}
		var controls []Point
		for ; len(controls) < count; at += 8 {
			controls = append(controls, r.point(at))
		}
		if count > 1 {
			controls = bezier(append([]Point{path.Points[len(path.Points)-1]}, controls...))
		}
		path.Points = append(path.Points, controls...)
	}
	return paths, nil
}
