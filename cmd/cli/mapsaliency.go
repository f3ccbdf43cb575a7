package cli

import (
	"errors"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs/survey"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/graph/retinotopy/saliency"
)

// saliencyFlags declares map's flags for a retinotopic model.
func (c *command) saliencyFlags() mapKind {
	label := c.flags.String("label", "", "retinotopic: search for this `class` (default: any, with no prior)")
	var fixation *retinotopy.Fixation
	const fixationHelp = "retinotopic: make the saccade to `x,y`, in pixels from the top left"
	c.flags.Func("fixation", fixationHelp, func(s string) error {
		xy, ok := numbers(s, 2)
		if !ok {
			return errors.New("give x,y, such as 40,100")
		}
		fixation = &retinotopy.Fixation{X: xy[0], Y: xy[1]}
		return nil
	})

	return mapKind{retinotopy.Name, []string{"label", "fixation"}, func(m graph.Model) (survey.Mapper, error) {
		model, is := m.(*retinotopy.Model)
		if !is {
			return nil, nil
		}
		mapper, err := saliency.New(model, *label)
		if err != nil {
			return nil, misuse{err}
		}
		mapper.Fixation = fixation
		return mapper, nil
	}}
}
