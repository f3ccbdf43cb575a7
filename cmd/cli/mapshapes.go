package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph/avs/survey"
)

// shapeFlags declares the flags that add many regions at once, and returns a function that gives all the regions.
func (c *command) shapeFlags(regions *[]survey.Region) func() ([]survey.Region, error) {
	const (
		regionsHelp = "measure each region of this label image, ImageJ .roi or .zip, or GeoJSON `FILE`, " +
			"or in a folder the one named like the image"
		boundaryHelp = "give the angle to the boundary in this mask, ROI, GeoJSON or CSV `FILE`, in bands of distance"
	)
	errNoPath := errors.New("give a file, or a folder of them")
	c.flags.Func("regions", regionsHelp, func(path string) error {
		if *regions = append(*regions, survey.Region{Shapes: path}); path == "" {
			return errNoPath
		}
		return nil
	})
	c.flags.Func("grid", "measure each square tile with this side in `pixels`", func(text string) error {
		side, err := strconv.Atoi(text)
		if *regions = append(*regions, survey.Region{Grid: side}); err != nil || side < orientation.CellSide {
			return fmt.Errorf("give a tile's side in pixels, from %d up", orientation.CellSide)
		}
		return nil
	})
	var boundary survey.Region
	c.flags.Func("boundary", boundaryHelp, func(path string) error {
		if boundary.Boundary != "" {
			return errors.New("there can be only one: put all its outlines in one file")
		} else if boundary.Boundary = path; path == "" {
			return errNoPath
		}
		return nil
	})
	bandHelp := fmt.Sprintf("the `width` of -boundary's bands, in pixels or as 20um (default %d)", survey.DefaultBand)
	c.flags.Func("band", bandHelp, func(text string) error {
		pixels, inPixels := numbers(strings.TrimSuffix(text, "px"), 1)
		size, err := data.ParsePixelSize(text)
		switch {
		case inPixels && pixels[0] >= 1:
			boundary.Band = survey.Length{Value: pixels[0]}
		case !inPixels && err == nil && size.X == size.Y:
			boundary.Band = survey.Length{Value: size.X, Microns: true}
		default:
			return errors.New("give a width of a pixel or more, such as 50, or a length such as 20um")
		}
		return nil
	})
	return func() ([]survey.Region, error) {
		if boundary.Boundary != "" {
			return append(*regions, boundary), nil
		} else if c.given("band") {
			return nil, misusef("-band needs -boundary")
		}
		return *regions, nil
	}
}
