package raster

import (
	"math"
	"strings"
)

// Steps are the distance between a stack's slices and the time between its frames. Each is 0 if it is not known.
type Steps struct{ Microns, Seconds float64 }

var seconds = map[string]float64{
	"µs": 1e-6, "us": 1e-6, "ms": 1e-3, "msec": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1,
	"min": 60, "minute": 60, "minutes": 60, "h": 3600, "hr": 3600, "hour": 3600, "hours": 3600, "d": 86400,
}

// NewSteps converts a distance and a time from their units.
func NewSteps(distance float64, distanceUnit string, time float64, timeUnit string) Steps {
	known := func(v float64) float64 {
		if v = math.Abs(v); !(v <= math.MaxFloat32) {
			return 0
		}
		return tidy(v)
	}
	return Steps{known(distance * Microns(distanceUnit)), known(time * seconds[strings.ToLower(timeUnit)])}
}
