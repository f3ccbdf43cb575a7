package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/settings"
)

// Options say what to compare. The zero value compares each pair of subfolders, in the usual measures.
type Options struct {
	Conditions string   // a CSV file, as [data.ReadConditions] takes it
	By         string   // its column that names the groups, if that is not condition
	Control    string   // if not empty, the other groups are compared only with this one
	Measures   []string // columns of the summary
	Region     string   // if not empty, only regions whose names match this, as in [path.Match]
	Channel    int      // if not 0, only this channel of each stack, from 1
}

// A Comparison is groups of independent units, and the tests between them.
type Comparison struct {
	Unit   string // "image" or "sample"
	Groups []Group
	Tests  []Test
	Notes  []string // on what was left out, or may mislead

	options  Options
	folders  []*folder
	measures []measure
	signed   bool
	length   string // the unit of the measures that are lengths
}

// A Group is the units of one condition.
type Group struct {
	Name      string
	Units     []Unit
	Histogram []float64 // the mean of its units', from 0 degrees; nil unless every image's was saved
}

// A Unit is an image, or a sample's images.
type Unit struct {
	Name   string
	Images int
	// Values holds the mean over its images of the mean over their pages and regions, by measure. It is NaN if
	// none has one.
	Values map[string]float64

	images [][]row // the chosen rows of each
}

// values lists a measure for the units that have it.
func (g Group) values(m measure) []float64 {
	values := make([]float64, len(g.Units))
	for i, u := range g.Units {
		values[i] = u.Values[m.name]
	}
	return withoutNaN(values)
}

// mostGroups keeps the pairs to some hundreds. More are a sign that each image has a folder of its own.
const mostGroups = 32

// Compare compares the images in some folders of results.
func Compare(o Options, dirs ...string) (*Comparison, error) {
	var folders []*folder
	for _, dir := range dirs {
		f, err := readFolder(dir)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(folders, func(other *folder) bool { return other.home == f.home }) {
			folders = append(folders, f)
		}
	}
	return compare(o, folders, mostGroups)
}

func compare(o Options, folders []*folder, mostGroups int) (c *Comparison, err error) {
	c = &Comparison{Unit: "image", options: o, folders: folders, signed: signed(folders)}
	if c.measures, err = chooseMeasures(folders, o.Measures); err != nil {
		return nil, err
	}
	members, err := c.members()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.gather(members), c.checkGroups(mostGroups)); err != nil {
		return nil, err
	}
	c.checkLengths()
	if err := c.reduce(); err != nil {
		return nil, err
	}
	c.checkHalfLengths()
	c.averageHistograms()
	c.test()
	return c, nil
}

// members gives each image its group and sample: from the table of conditions, or else from columns that were added
// to its summary, or else from its folder.
func (c *Comparison) members() (members []member, err error) {
	members = bySubfolder(c.folders)
	if c.options.Conditions != "" {
		return c.listed(members, c.options.Conditions)
	}
	for _, f := range c.folders {
		if c.options.By == "" && !data.NamesConditions(f.header) {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.folder != f })
		if own, err = c.listed(own, f.summary()); err != nil {
			return nil, err
		}
		members = append(slices.DeleteFunc(members, func(m member) bool { return m.folder == f }), own...)
	}
	return members, nil
}

func (c *Comparison) listed(members []member, file string) ([]member, error) {
	l, err := readListing(file, c.options.By)
	if err != nil {
		return nil, err
	}
	members, notes, err := l.assign(members)
	c.Notes = append(c.Notes, notes...)
	return members, err
}

// chosen returns those of an image's rows that have a result, and are of the region and channel that were asked for.
func (o Options) chosen(all []row) (rows []row) {
	for _, r := range all {
		region := strings.TrimPrefix(r.get("region"), "'")
		matches, _ := path.Match(o.Region, region)
		inRegion := o.Region == "" || o.Region == region || matches
		inChannel := o.Channel == 0 || r.get("channel") == "" || r.get("channel") == strconv.Itoa(o.Channel)
		if r.get("error") == "" && inRegion && inChannel {
			rows = append(rows, r)
		}
	}
	// Bands of distance divide up what another row has whole.
	isBand := func(r row) bool { return r.get("distance_from") != "" }
	if slices.ContainsFunc(rows, func(r row) bool { return !isBand(r) }) {
		return slices.DeleteFunc(rows, isBand)
	}
	return rows
}

// gather sorts the members into groups and units.
func (c *Comparison) gather(members []member) error {
	groups, samples := map[string]int{}, map[[2]string]int{}
	groupOf := map[[2]string]string{} // of each image so far
	var empty []string
	for _, m := range members {
		rows := c.options.chosen(m.rows)
		if len(rows) == 0 {
			empty = append(empty, m.file)
			continue
		}
		if slices.ContainsFunc(rows, func(r row) bool { return r.get("channel") != rows[0].get("channel") }) {
			return fmt.Errorf("%s: several channels were mapped: choose one with -channel NUMBER", m.file)
		}
		identity := [2]string{m.path, m.checksum}
		if group, seen := groupOf[identity]; seen && group != m.group {
			return fmt.Errorf("%s: it is in both %s and %s, which are then not independent", m.file, group, m.group)
		} else if seen {
			return fmt.Errorf("%s: it is in two folders of results, and would count twice: name only one", m.file)
		}
		groupOf[identity] = m.group

		if _, seen := groups[m.group]; !seen {
			groups[m.group], c.Groups = len(c.Groups), append(c.Groups, Group{Name: m.group})
		}
		g, sample := &c.Groups[groups[m.group]], [2]string{m.group, m.sample}
		if _, seen := samples[sample]; !seen || m.sample == "" {
			samples[sample], g.Units = len(g.Units), append(g.Units, Unit{Name: cmp.Or(m.sample, m.file)})
		}
		u := &g.Units[samples[sample]]
		u.Images, u.images = u.Images+1, append(u.images, rows)
		if m.sample != "" {
			c.Unit = "sample"
		}
	}
	if i := slices.IndexFunc(members, func(m member) bool { return m.sample == "" }); i >= 0 && c.Unit == "sample" {
		return fmt.Errorf("%s: it names no samples, but another summary does: give all or none a sample column",
			members[i].folder.summary())
	}
	c.Notes = append(c.Notes, leftOut(empty, "without a result")...)
	if len(distinct(c.folders, "model")) > 1 {
		c.Notes = append(c.Notes, "The images were mapped by different models, which may itself make them differ.")
	}
	return nil
}

// checkGroups also puts the control first.
func (c *Comparison) checkGroups(most int) error {
	const advice = "put the images in a subfolder for each condition, or give -conditions, a CSV of file and condition"
	var names []string
	for _, g := range c.Groups {
		names = append(names, g.Name)
	}
	switch {
	case len(names) == 0 && c.options.Region != "":
		regions := distinct(c.folders, "region")
		return settings.Unknown("region", c.options.Region, regions[:min(len(regions), 20)])
	case len(names) == 0 && c.options.Channel != 0:
		return fmt.Errorf("no image has a result for channel %d", c.options.Channel)
	case len(names) == 0:
		return errors.New("no image has a result")
	case len(names) == 1:
		return fmt.Errorf("all the images are in one group, %s: %s", names[0], advice)
	case len(names) > most:
		return fmt.Errorf("there are %d groups, which is more than %d: %s", len(names), most, advice)
	case c.options.Control == "":
		return nil
	}
	i := slices.Index(names, c.options.Control)
	if i < 0 {
		return settings.Unknown("group", c.options.Control, names)
	}
	c.Groups = slices.Concat(c.Groups[i:i+1], c.Groups[:i], c.Groups[i+1:])
	return nil
}

// checkLengths drops the measures that are lengths, if some are in microns and others in pixels.
func (c *Comparison) checkLengths() {
	units := slices.DeleteFunc(distinct(c.folders, "unit"), func(unit string) bool { return unit == "" })
	isSized := func(m measure) bool { return m.sized }
	if len(units) > 1 && slices.ContainsFunc(c.measures, isSized) {
		c.measures = slices.DeleteFunc(c.measures, isSized)
		c.Notes = append(c.Notes, "Lengths are not compared, as they are in "+strings.Join(units, " and ")+
			". Map with -pixel-size.")
	}
	c.length = strings.Join(units, "")
}

// checkHalfLengths drops the half length if order does not halve in some row, unless it was asked for. Those rows
// have the longest, so a test of the rest could miss a difference, or turn it round.
func (c *Comparison) checkHalfLengths() {
	at := slices.IndexFunc(c.measures, func(m measure) bool { return m.name == "half_length" })
	var rows, longer int
	for _, g := range c.Groups {
		for _, u := range g.Units {
			for _, r := range slices.Concat(u.images...) {
				if rows++; r.get("angle") != "" && r.get("half_length") == "" {
					longer++
				}
			}
		}
	}
	if at < 0 || longer == 0 {
		return
	}
	outcome := "half_length is compared without them, and so is too short"
	if len(c.options.Measures) == 0 {
		outcome, c.measures = "half_length is not compared", slices.Delete(c.measures, at, at+1)
	}
	c.Notes = append(c.Notes, fmt.Sprintf("Order does not halve within %d of the %d images or regions: %s.",
		longer, rows, outcome))
}

// reduce gives each unit its values, and drops the measures that none has.
func (c *Comparison) reduce() error {
	measured := map[string]bool{}
	for _, g := range c.Groups {
		for i := range g.Units {
			u := &g.Units[i]
			u.Values = map[string]float64{}
			for _, m := range c.measures {
				means := make([]float64, len(u.images))
				for j, rows := range u.images {
					var err error
					if means[j], err = m.meanOf(rows); err != nil {
						return err
					}
				}
				u.Values[m.name] = c.shown(m, m.mean(means))
				measured[m.name] = measured[m.name] || !math.IsNaN(u.Values[m.name])
			}
		}
	}
	c.measures = slices.DeleteFunc(c.measures, func(m measure) bool { return !measured[m.name] })
	return nil
}

// shown is a value as the summaries would give it. Rounding keeps equal values tied, whatever they are the means of.
func (c *Comparison) shown(m measure, x float64) float64 {
	if !m.axial {
		return float64(digits(x, 12))
	}
	x = math.Mod(math.Round(x*1e6)+180e6, 180e6)
	if c.signed && x > 90e6 {
		x -= 180e6
	}
	return x / 1e6
}

// averageHistograms gives the groups their histograms: all of them, or none.
func (c *Comparison) averageHistograms() {
	histograms := make([][]float64, len(c.Groups))
	for i, g := range c.Groups {
		units := make([][]float64, len(g.Units))
		err := parallel.Try(len(units), func(j int) (err error) {
			units[j], err = g.Units[j].histogram(c.options.Region != "")
			return err
		})
		if err != nil {
			c.Notes = append(c.Notes, fmt.Sprintf("No histograms are drawn: %v.", err))
			return
		}
		histograms[i] = meanHistogram(units)
	}
	for i := range c.Groups {
		c.Groups[i].Histogram = histograms[i]
	}
}

// histogram is the mean of a unit's. Cells, tiles and bands share one, which does not stand for some that were picked.
func (u Unit) histogram(picked bool) ([]float64, error) {
	var images [][]float64
	for _, rows := range u.images {
		var parts [][]float64
		seen := map[string]bool{}
		for _, r := range rows {
			name := r.output("histogram", ".csv")
			if name == "" {
				return nil, fmt.Errorf("%s was mapped without -save histogram", r.get("file"))
			}
			if picked && r.get("area")+r.get("distance_from") != "" {
				return nil, errors.New("the chosen regions have none of their own")
			} else if seen[name] {
				continue // The regions share their page's.
			}
			seen[name] = true
			shares, err := readHistogram(filepath.Join(r.folder.dir, name))
			if err != nil {
				return nil, err
			}
			parts = append(parts, shares)
		}
		images = append(images, meanHistogram(parts))
	}
	return meanHistogram(images), nil
}

// meanHistogram passes over those that are empty.
func meanHistogram(histograms [][]float64) []float64 {
	mean := make([]float64, orientation.Bins)
	for _, h := range histograms {
		floats.Add(mean, h)
	}
	if sum := floats.Sum(mean); sum > 0 {
		floats.Scale(1/sum, mean)
	}
	return mean
}
