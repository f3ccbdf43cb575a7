package cli

import (
	"errors"
	"strings"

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
	var reference *float64
	c.flags.Func("reference", "also give the angle to an axis at these `degrees`", func(text string) error {
		degrees, ok := numbers(text, 1)
		if !ok {
			return errors.New("give an angle in degrees, such as 90")
		}
		reference = &degrees[0]
		return nil
	})

	mapper := func(model graph.Model) (survey.Mapper, error) {
		switch model.(type) {
		case *avs.Field:
		case *avs.Detector, *avs.Bank:
			logrus.Warnf("%s gives one angle an image, so the maps are the built-in %s's",
				model.Spec().Name, avs.FieldName)
		default:
			return nil, nil
		}
		mapper, err := survey.NewOrientation(model, *window)
		if err != nil {
			return nil, err
		}
		mapper.Signed, mapper.Figures, mapper.Reference = *signed, figures(), reference
		return mapper, nil
	}
	own := strings.Fields("window signed spacing scale-bar reference mask rect regions grid boundary band")
	return mapKind{avs.FieldName, own, mapper}
}
