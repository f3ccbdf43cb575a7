package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/version"
)

// mapMethods says how the folders' results were made, for a paper.
func mapMethods(folders []*folder) string {
	images := 0
	for _, f := range folders {
		for _, img := range f.images {
			if img.found() {
				images++
			}
		}
	}
	list := func(column, before string) string {
		values := distinct(folders, column)
		for i, value := range values {
			if values[i] = before + value; value == "" {
				values[i] = "not recorded"
			}
		}
		if len(values) > 5 {
			values = append(values[:5], fmt.Sprint("and ", len(values)-5, " more, in ", summaryFile))
		}
		return strings.Join(values, "; ")
	}
	return fmt.Sprintf("Local orientation was measured in %s with striate %s (model: %s; command: %s). "+
		"Angles are in degrees counter-clockwise from horizontal, along the structure. "+
		"With z the mean of exp(2iθ) over the length of the structure, the dominant angle is arg(z)/2, "+
		"the order parameter is |z|, and the dispersion is the circular standard deviation, √(−2 ln |z|)/2.",
		count(images, "image"), version.String(), list("model", ""), list("flags", "striate "))
}

// Methods is a paragraph for a paper, which says how the images were measured and compared.
func (c *Comparison) Methods() string {
	var groups []string
	for _, g := range c.Groups {
		groups = append(groups, fmt.Sprintf("%s, n = %d", g.Name, len(g.Units)))
	}
	sentences := []string{
		mapMethods(c.folders),
		fmt.Sprintf("The %s was the unit of analysis (%s).", c.Unit, strings.Join(groups, "; ")),
	}
	sayIf := func(holds bool, sentence string) {
		if holds {
			sentences = append(sentences, sentence)
		}
	}
	used := func(name string) bool {
		return slices.ContainsFunc(c.Tests, func(t Test) bool { return t.Name == name })
	}
	sayIf(true, "The values of an image's pages and regions were averaged, angles as axes.")
	sayIf(c.Unit == "sample", "So were those of each sample's images.")
	sayIf(used("mann-whitney"), "Magnitudes were compared between independent groups by the two-sided "+
		"Mann–Whitney test, and their differences are Hodges–Lehmann estimates with distribution-free intervals.")
	sayIf(used("kruskal-wallis"), "The Kruskal–Wallis test compared all the groups at once.")
	sayIf(used("axial-permutation"), "Angles were doubled and compared by a permutation test on the groups' mean "+
		"vectors, and their differences are between mean axes, with Welch intervals.")
	sayIf(len(c.Groups) > 2, "Holm's method adjusted the p-values of the pairs within each measure.")
	sayIf(true, "No adjustment was made for the number of measures. The command was: "+c.command())
	return strings.Join(sentences, " ")
}

func (c *Comparison) caption() string {
	text := fmt.Sprintf("Each dot is one %s. A bar is the median, or for angles the mean axis.", c.Unit)
	if slices.ContainsFunc(c.Groups, func(g Group) bool { return len(g.Units) > plot.MostDots }) {
		text += fmt.Sprintf(" A group of over %d shows that many, at even steps of rank.", plot.MostDots)
	}
	return text
}
