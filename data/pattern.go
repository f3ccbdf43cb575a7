package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/settings"
)

// A Pattern is a physiologist's stimulus: a grey, square image that a few
// numbers describe. Lengths are in pixels.
type Pattern struct {
	Kind       string  `json:"kind" oneof:"bar edge grating" help:"bar, edge or grating"`
	Size       int     `json:"size" range:"3 4096" help:"side of the image"`
	Angle      float64 `json:"angle" range:"-360 360" help:"orientation, in degrees"`
	Length     float64 `json:"length" range:"0 1e4" help:"of a bar; the diameter of an edge's or a grating's disc"`
	Width      float64 `json:"width" range:"0 1e4" help:"of a bar"`
	Period     float64 `json:"period" range:"2 1e4" help:"of a grating"`
	Phase      float64 `json:"phase" range:"-360 360" help:"of a grating, in degrees; at 0 a bright stripe is central"`
	Offset     float64 `json:"offset" range:"-1e4 1e4" help:"from the centre, across the pattern: upwards at angle 0"`
	Contrast   float64 `json:"contrast" range:"-1 1" help:"1 takes mid grey to white, and -1 to black"`
	Background float64 `json:"background" range:"0 255" help:"grey level"`
	Smooth     bool    `json:"smooth" help:"anti-aliased edges and a sine grating, not hard edges and a square wave"`
}

// NewPattern returns a horizontal "bar", "edge" or "grating" of full contrast.
func NewPattern(kind string) Pattern {
	return Pattern{Kind: kind, Size: 64, Length: 48, Width: 4, Period: 8, Contrast: 1, Background: 127}
}

// Image draws the pattern.
func (p Pattern) Image() (*Image, error) {
	if err := settings.Check(p); err != nil {
		return nil, err
	}
	img, centre := NewImage(p.Size, p.Size, 1), float64(p.Size-1)/2
	sin, cos := math.Sincos(p.Angle * math.Pi / 180)
	for i := range img.Pix {
		x, y := float64(i%p.Size)-centre, centre-float64(i/p.Size)
		level := p.Background + 128*p.Contrast*p.at(x*cos+y*sin, y*cos-x*sin-p.Offset)
		img.Pix[i] = uint8(max(0, min(math.Round(level), 255)))
	}
	return img, nil
}

// at is the pattern's value, from -1 to 1, at a place along and across it.
func (p Pattern) at(along, across float64) float64 {
	inside := func(depth float64) float64 {
		switch {
		case p.Smooth:
			return max(0, min(depth+0.5, 1))
		case depth > 1e-9: // so that rounding cannot decide a pixel on the edge
			return 1
		}
		return 0
	}
	disc := inside(p.Length/2 - math.Hypot(along, across))
	wave := math.Cos(2 * math.Pi * (across/p.Period - p.Phase/360))
	switch {
	case p.Kind == "bar":
		return inside(p.Length/2-math.Abs(along)) * inside(p.Width/2-math.Abs(across))
	case p.Kind == "edge":
		return disc * (2*inside(across) - 1)
	case p.Smooth:
		return disc * wave
	}
	return disc * (2*inside(wave) - 1)
}

// A Sweep is a pattern with one setting taken through some values.
type Sweep struct {
	Pattern Pattern
	Setting string
	Values  []float64
}

// sweeps holds the usual range of each setting that can be swept.
var sweeps = map[string]string{
	"angle": "0:180:5", "length": "2:62:4", "width": "2:32:2", "period": "4:32:2", "phase": "0:360:15",
	"offset": "-24:24:2", "contrast": "-1:1:0.1", "background": "0:255:15",
}

// Sweep takes a setting through its usual range, "angle", or through
// "angle=from:to:step", both ends included.
func (p Pattern) Sweep(spec string) (Sweep, error) {
	const most = 10000
	name, span, given := strings.Cut(spec, "=")
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(sweeps)), func(name string) bool {
		return name == "width" && p.Kind != "bar" || (name == "period" || name == "phase") && p.Kind != "grating"
	})
	if !slices.Contains(known, name) {
		return Sweep{}, cmp.Or(settings.Check(p), settings.Unknown("sweep of the "+p.Kind, name, known))
	} else if !given {
		span = sweeps[name]
	}
	var from, to, step float64
	_, err := fmt.Sscanf(span+"\n", "%g:%g:%g\n", &from, &to, &step)
	steps := (to-from)/step + 1e-9
	if err != nil || !(0 <= steps && steps < most) {
		return Sweep{}, fmt.Errorf("sweep %q: write it as %s=from:to:step, such as %s, with up to %d steps",
			spec, name, sweeps[name], most)
	}
	s := Sweep{Pattern: p, Setting: name}
	for i := range int(steps) + 1 {
		s.Values = append(s.Values, math.Round((from+float64(i)*step)*1e9)/1e9+0)
		if _, err := s.At(i); err != nil {
			return Sweep{}, err
		}
	}
	return s, nil
}

// At returns the pattern at value i.
func (s Sweep) At(i int) (Pattern, error) {
	p := s.Pattern
	if err := settings.Set(s.Setting+"="+strconv.FormatFloat(s.Values[i], 'f', -1, 64), &p); err != nil {
		return p, err
	}
	return p, settings.Check(p)
}
