package cli

import (
	"errors"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/graph/avs/survey"
)

// regionFlags declares -mask and -rect.
func (c *command) regionFlags() *[]survey.Region {
	var regions []survey.Region
	const (
		maskHelp = "measure where this image, or in a folder the one of the same name, is not zero; " +
			"each `FILE` is a region"
		rectHelp = "measure this rectangle, in pixels from the top left; each `x,y,width,height` is a region"
	)
	c.flags.Func("mask", maskHelp, func(path string) error {
		if path == "" {
			return errors.New("give an image, or a folder of them")
		}
		regions = append(regions, survey.Region{Mask: path})
		return nil
	})
	c.flags.Func("rect", rectHelp, func(text string) error {
		n, ok := numbers(text, 4)
		notACount := func(x float64) bool { return x < 0 || x != math.Trunc(x) }
		if !ok || slices.ContainsFunc(n, notACount) || n[2]*n[3] == 0 {
			return errors.New("give x,y,width,height, such as 0,0,200,100")
		}
		x, y, width, height := int(n[0]), int(n[1]), int(n[2]), int(n[3])
		regions = append(regions, survey.Region{Rect: image.Rect(x, y, x+width, y+height)})
		return nil
	})
	return &regions
}

// numbers reads n of them, with commas between.
func numbers(text string, n int) (all []float64, ok bool) {
	for part := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || !(math.Abs(x) < 1e9) {
			return nil, false
		}
		all = append(all, x)
	}
	return all, len(all) == n
}
