package region

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
)

// curveSteps is the number of straight pieces that stand for a curve, or a quarter of an ellipse.
const curveSteps = 32

func between(a, b Point, t float64) Point { return Point{a.X + t*(b.X-a.X), a.Y + t*(b.Y-a.Y)} }

// roundedBox is a rectangle whose corners are the quarters of an ellipse of some size, which may be 0 or its own.
func roundedBox(corner, size, ellipse Point) Path {
	box := Path{Closed: true}
	steps := curveSteps
	if ellipse == (Point{}) {
		steps = 1
	}
	for quarter, side := range []Point{{1, 1}, {0, 1}, {0, 0}, {1, 0}} {
		for i := range steps + 1 {
			sin, cos := math.Sincos((float64(quarter) + float64(i)/float64(steps)) * math.Pi / 2)
			box.Points = append(box.Points, Point{
				X: corner.X + side.X*(size.X-ellipse.X) + (1+cos)*ellipse.X/2,
				Y: corner.Y + side.Y*(size.Y-ellipse.Y) + (1+sin)*ellipse.Y/2,
			})
		}
	}
	return box
}

// bezier gives points along a curve, after its first, by de Casteljau's rule.
func bezier(controls []Point) (points []Point) {
	for step := 1; step <= curveSteps; step++ {
		p := slices.Clone(controls)
		for ; len(p) > 1; p = p[:len(p)-1] {
			for i := range p[1:] {
				p[i] = between(p[i], p[i+1], float64(step)/curveSteps)
			}
		}
		points = append(points, p[0])
	}
	return points
}

// spline is the natural cubic through a path's points, as ImageJ's Fit Spline draws it: its parameter grows by
// the square root of each step's length, and a closed path runs on for some points at each end.
func spline(path Path) Path {
	const most = 300 // points; more lie too close for a curve to matter, and the fit is cubic in their number
	points := slices.Compact(slices.Clone(path.Points))
	n, extra := len(points), 0
	if n < 3 || n > most || (Shape{Paths: []Path{path}}).check() != nil {
		return path
	}
	pieces := n - 1
	if path.Closed {
		pieces, extra = n, min(n, 7)
	}
	var ts, xs, ys []float64
	for i, t := -extra, 0.0; i <= pieces+extra; i++ {
		p, next := points[(i+n)%n], points[(i+n+1)%n]
		ts, xs, ys = append(ts, t), append(xs, p.X), append(ys, p.Y)
		t += max(math.Sqrt(math.Hypot(next.X-p.X, next.Y-p.Y)), 0.001)
	}
	var x, y interp.NaturalCubic
	if x.Fit(ts, xs) != nil || y.Fit(ts, ys) != nil {
		return path
	}
	curve := Path{Closed: path.Closed}
	for i := range pieces*curveSteps + 1 {
		t := ts[extra] + (ts[extra+pieces]-ts[extra])*float64(i)/float64(pieces*curveSteps)
		curve.Points = append(curve.Points, Point{x.Predict(t), y.Predict(t)})
	}
	return curve
}
