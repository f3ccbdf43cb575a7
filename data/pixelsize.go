package data

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// A PixelSize is the width and height of a pixel in the specimen. It is zero if they are not known.
type PixelSize struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	Unit string  `json:"unit,omitempty"` // "µm" for any length that a file names; "" if only the shape is known
}

var sizePattern = regexp.MustCompile(`^([\d.]+(?:e[-+]?\d+)?)(?:[x×]([\d.]+(?:e[-+]?\d+)?))?(\pL*)$`)

// ParsePixelSize reads a side, or a width and a height, with a unit of length
// that is microns unless it is given: "0.65", "0.5x1" or "20 x 25 nm".
func ParsePixelSize(text string) (PixelSize, error) {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(text, " ", ""))); parts != nil {
		x, _ := strconv.ParseFloat(parts[1], 64)
		y, _ := strconv.ParseFloat(cmp.Or(parts[2], parts[1]), 64)
		if size := raster.NewPixelSize(x, y, cmp.Or(parts[3], raster.Micron)); size.Unit == raster.Micron {
			return PixelSize(size), nil
		}
	}
	return PixelSize{}, errors.New("give a side or WIDTHxHEIGHT, with a decimal point, as in 0.65, 0.5x1um or 20x25nm")
}

// Aspect is a pixel's height over its width. It is 1 if they are not known, or are within
// 0.5% of each other, which turns no angle by more than 0.15 degrees.
func (s PixelSize) Aspect() float64 {
	if aspect := s.Y / s.X; s.X > 0 && s.Y > 0 && math.Abs(aspect-1) > 0.005 {
		return aspect
	}
	return 1
}

// Angle turns an angle on the grid of pixels into that in the specimen, both in degrees.
func (s PixelSize) Angle(degrees float64) float64 {
	if s.Aspect() == 1 {
		return degrees
	}
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return math.Mod(math.Atan2(sin*s.Aspect(), cos)*180/math.Pi+180, 180)
}

// Specimen returns what there is to measure: the image cropped to its valid pixels, and with
// square pixels. Oblong ones are binned along their short side, which leaves noise without a
// direction. An image that needs neither is returned as it is.
func (m *Image) Specimen() *Image {
	if m == nil {
		return nil
	}
	if valid := m.planes().ValidBounds(); m.stored != nil && valid != m.Bounds() && !valid.Empty() {
		m = m.Crop(valid)
	}
	aspect := m.PixelSize.Aspect()
	if aspect == 1 || m.Bounds().Empty() {
		return m
	}
	width := max(1, int(math.Round(float64(m.Width)/max(aspect, 1))))
	height := max(1, int(math.Round(float64(m.Height)*min(aspect, 1))))
	var out *Image
	if m.Deep() {
		values := make([]float32, m.Channels*height*width)
		resize(values, m, m.Bounds(), width, height, bins)
		out = m.with(raster.FromFloats(width, height, m.Channels, values))
	} else {
		out = NewImage(width, height, m.Channels)
		resize(out.Pix, m.Stretched(), m.Bounds(), width, height, bins)
	}
	side := max(m.PixelSize.X, m.PixelSize.Y)
	out.PixelSize, out.Position = PixelSize{side, side, m.PixelSize.Unit}, m.Position
	return out
}
