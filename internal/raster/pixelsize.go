package raster

import (
	"math"
	"strconv"
	"strings"
)

// Micron is the unit in which lengths are given.
const Micron = "µm"

// A PixelSize is the width and height of a pixel in the specimen, or zero if they are not known.
type PixelSize struct {
	X, Y float64
	Unit string // Micron; a unit that is not a length; or "" if only the shape is known
}

// microns gives the lengths that files name. The second µ is the Greek letter.
var microns = map[string]float64{
	"pm": 1e-6, "å": 1e-4, "angstrom": 1e-4, "nm": 1e-3, "nanometer": 1e-3,
	"µm": 1, "μm": 1, "um": 1, "micron": 1, "microns": 1, "micrometer": 1,
	"mm": 1e3, "cm": 1e4, "m": 1e6, "meter": 1e6, "km": 1e9, "in": 25400, "inch": 25400,
}

// Microns returns the length of a unit, or 0 if it is none that is known.
func Microns(unit string) float64 { return microns[strings.ToLower(unit)] }

// NewPixelSize converts a size to microns if it can. It is zero unless both sides are positive and finite.
func NewPixelSize(x, y float64, unit string) PixelSize {
	if n := Microns(unit); n > 0 {
		x, y, unit = tidy(x*n), tidy(y*n), Micron
	}
	if !(x > 0 && y > 0) || math.IsInf(x+y, 0) {
		return PixelSize{}
	}
	return PixelSize{x, y, unit}
}

// tidy drops the digits that are only the error of a conversion.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 8, 64), 64)
	return v
}
