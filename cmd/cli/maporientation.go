package cli

import (
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/avs/survey"
)

// orientationFlags declares map's flags for the orientation detector.
func (c *command) orientationFlags() mapKind {
	window := c.rangeFlag("window", 0, avs.MinWindow, avs.MaxWindow,
		"standard deviation of the Gaussian window, in `pixels` (default 1)")
	signed := c.flags.Bool("signed", false, "give angles from -90 to 90, as OrientationJ does")

	return mapKind{avs.BankName, []string{"window", "signed", "mask", "rect"}, func(m graph.Model) (survey.Mapper, error) {
		model, is := m.(*avs.Bank)
		if !is {
			return nil, nil
		}
		mapper, err := survey.NewOrientation(model, *window)
		if err != nil {
			return nil, err
		}
		mapper.Signed = *signed
		return mapper, nil
	}}
}
