package papers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/train/experiment"
)

// searchRows are the measures of [searchScores], with the poster's figures on ImageNet, log-polar then Cartesian.
var searchRows = [][3]string{
	{"centre", "pointing at the centre", ""},
	{"anywhere", "pointing at a random cell", ""},
	{"pointing", "pointing game", "58 / 41"},
	{"before", "right before a saccade", "71 / 70"},
	{"no_prior", "right after one with no prior", "71 / 64"},
	{"prior", "right after one with a prior", "95 / 94"},
	{"false_pointing", "pointing game, with a false label", ""},
	{"false_prior", "agrees with a false prior after a saccade", ""},
	{"where_pointing", "the Where network points at the object", ""},
	{"where", "right after its saccade", ""},
	{"search_ms", "CPU ms for a search", ""},
	{"where_ms", "CPU ms for a saccade and a look", ""},
}

const offCentre = "off centre "

func retinotopySearch(l *experiment.Lab) (*experiment.Report, error) {
	c, err := openTwinLab(l)
	if err != nil {
		return nil, err
	}
	c.test = oneEach(c.test)
	if c.test.Len() == 0 {
		return nil, fmt.Errorf("%s: the test images have no boxes: list them in the columns x0, y0, x1 and y1 of a CSV",
			l.Data)
	}
	conditions := []string{""}
	if !c.generated {
		conditions = append(conditions, offCentre)
	}
	samples := map[string]experiment.Sample{}
	for _, name := range searcherNames {
		measure := func(m *retinotopy.Model) (experiment.Values, error) {
			all := experiment.Values{}
			for _, condition := range conditions {
				v, err := searchScores(l.Context, m, c.test, condition == offCentre)
				if err != nil {
					return nil, err
				}
				for key, x := range v {
					if m.Settings.Learn == "boxes" || !strings.HasPrefix(key, "where") {
						all[condition+key] = x
					}
				}
			}
			return all, nil
		}
		if samples[name], err = c.repeat(name, "search", searchers[name], measure); err != nil {
			return nil, err
		}
	}
	r := new(experiment.Report)
	for _, condition := range conditions {
		caption := "The same, cropped so that each object's middle is 0.4 to 0.8 of the way to an edge, on both axes."
		if condition == "" {
			caption = "Percentages of the images. Pointing is scored on masks, or on boxes where there are none. " +
				"logpolar and cartesian learned from boxes and misses; " +
				"boxes-* from boxes alone and whole-* from whole images, as the source's did. " +
				"A prior is the true label, " +
				"so read its rows beside those for a false one, which is the next class. " + c.method()
		}
		t := r.Add(caption, slices.Concat([]string{"measure"}, searcherNames, []string{"the poster's"})...)
		for _, row := range searchRows {
			cells, places := []string{row[1]}, 1
			if row[0] == "where_ms" {
				places = 2
			}
			for _, name := range searcherNames {
				cell := samples[name].Spread(condition+row[0], places)
				if cell == experiment.NotRun && samples[name] != nil { // it has no Where network
					cell = ""
				}
				cells = append(cells, cell)
			}
			t.Add(append(cells, row[2])...)
		}
	}
	claim := r.Claims()
	for _, condition := range conditions {
		polar, square := samples["boxes-logpolar"], samples["boxes-cartesian"]
		beats := func(text string, a experiment.Sample, keyA string, b experiment.Sample, keyB string) {
			keyA, keyB = condition+keyA, condition+keyB
			claim(strings.Replace(condition, "centre", "centre,", 1)+text, minus(a.Of(keyA), b.Of(keyB)).significant(),
				"%.1f against %.1f", a.Mean(keyA), b.Mean(keyB))
		}
		beats("as published, the log-polar twin points better than the Cartesian", polar, "pointing", square,
			"pointing")
		beats("as published, it is more often right than the Cartesian after a saccade with no prior", polar,
			"no_prior", square, "no_prior")
		beats("as published, it points better than the centre does", polar, "pointing", polar, "centre")
		beats("with misses, it points better than the centre does", samples["logpolar"], "pointing",
			samples["logpolar"], "centre")
	}
	return r, nil
}
