package cli

import (
	"errors"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs/survey"
)

// figureFlags declares how map draws, and returns what gives their values.
func (c *command) figureFlags() func() survey.Figures {
	spacing := c.countFlag("spacing", 0, 2, 1<<16,
		"`pixels` between the vectors of -save vectors (default: a 40th of the longer side)")
	var bar float64
	const help = "the scale bar's length in `microns`, or none (default: a round length, if the pixel size is known)"
	c.flags.Func("scale-bar", help, func(s string) (err error) {
		if s == "none" {
			bar = plot.NoScaleBar
		} else if bar, err = within(s, 1e-6, 1e12); err != nil {
			return errors.New("give a number of microns, such as 50, or none")
		}
		return nil
	})
	return func() survey.Figures { return survey.Figures{Spacing: *spacing, ScaleBar: bar} }
}
