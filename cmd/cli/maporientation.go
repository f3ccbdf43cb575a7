package cli

import (
	"github.com/sirupsen/logrus"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/avs/survey"
)

// orientationFlags declares map's flags for maps of orientation.
func (c *command) orientationFlags() mapKind {
	window := c.rangeFlag("window", avs.DefaultWindow, 0, avs.MaxWindow,
		"smooth the angles, but not the statistics, by a Gaussian with this standard deviation in `pixels`")
	signed := c.flags.Bool("signed", false, "give angles from -90 to 90, as OrientationJ does")
	figures := c.figureFlags()

	mapper := func(model graph.Model) (survey.Mapper, error) {
		switch model.(type) {
		case *avs.Field:
		case *avs.Bank:
			logrus.Warnf("%s gives one angle an image, so the maps are the built-in %s's", avs.BankName, avs.FieldName)
		default:
			return nil, nil
		}
		mapper, err := survey.NewOrientation(model, *window)
		if err != nil {
			return nil, err
		}
		mapper.Signed, mapper.Figures = *signed, figures()
		return mapper, nil
	}
	return mapKind{avs.FieldName, []string{"window", "signed", "spacing", "scale-bar", "mask", "rect"}, mapper}
}
