package cli

import (
	"cmp"
	"strings"

	"github.com/striate/striate/graph/avs/report"
)

func compareVerb(c *command) func([]string) error {
	var o report.Options
	c.flags.StringVar(&o.Conditions, "conditions", "",
		"a CSV `file` with the columns file, condition and optionally sample (default: a group for each subfolder)")
	c.flags.StringVar(&o.By, "by", "", "the `column` that names the groups, in place of condition")
	c.flags.StringVar(&o.Control, "control", "", "compare the others only with this `group`")
	c.flags.StringVar(&o.Region, "region", "", "only the regions of this `name`, in which * stands for any text")
	channel := c.countFlag("channel", 0, 1, 1<<16, "only the rows of this channel `number`")
	measures := c.flags.String("measures", "", "a `list` of the summary's columns (default: those of orientation)")
	dir := c.flags.String("o", "", "`folder` for the tables, the figure and report.html (default: the first of MAPS)")

	return func(operands []string) error {
		o.Channel, o.Measures = *channel, strings.Fields(strings.ReplaceAll(*measures, ",", " "))
		comparison, err := report.Compare(o, operands...)
		if err != nil {
			return err
		}
		for _, note := range comparison.Notes {
			c.log.Warn(note)
		}
		if !c.json {
			err = c.print(nil, comparison.Table().String())
		}
		for i := 0; c.json && err == nil && i < len(comparison.Tests); i++ {
			err = c.print(comparison.Tests[i], "")
		}
		return cmp.Or(err, comparison.Save(cmp.Or(*dir, operands[0])))
	}
}
