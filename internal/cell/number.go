package cell

import (
	"cmp"
	"math"
	"strconv"
)

// A Number is a measurement that may be missing: NaN is null in JSON and empty in CSV.
type Number float64

// Round keeps so many decimal places.
func Round(x float64, places int) Number {
	return Number(math.Round(x*math.Pow10(places))/math.Pow10(places) + 0) // adding 0 turns -0 into 0
}

// Angle is [Round] for degrees in [0, 180) or (-90, 90], and stays within that range.
func Angle(degrees float64, places int) Number {
	switch rounded := Round(degrees, places); rounded {
	case 180, -90:
		return rounded - Number(math.Copysign(180, degrees))
	default:
		return rounded
	}
}

// Precise keeps four decimal places, or as many more as four digits need.
func Precise(x float64) Number {
	if !(0 < x && x < 1) {
		return Round(x, 4)
	}
	return Round(x, 3-int(math.Floor(math.Log10(x))))
}

func (n Number) String() string {
	if math.IsNaN(float64(n)) {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

// OrNull is String for a line of text, in which a missing number is null.
func (n Number) OrNull() string { return cmp.Or(n.String(), "null") }

// MarshalJSON implements [encoding/json.Marshaler]. JSON has no infinity, so that is null too.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return []byte(n.OrNull()), nil
}

// Count gives a number that counts from 1, and nothing for 0.
func Count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
