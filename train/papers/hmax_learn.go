package papers

import (
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train/experiment"
)

// renumbered is a dataset with its classes in another order. Those that are not listed become no class.
type renumbered struct {
	data.Dataset
	classes []string
}

func (d renumbered) Classes() []string { return d.classes }

func (d renumbered) Label(i int) data.Label {
	label := d.Dataset.Label(i)
	if label.Class >= 0 {
		label.Class = slices.Index(d.classes, d.Dataset.Classes()[label.Class])
	}
	return label
}

// addClass trains without a class, then adds it from five pictures.
func (g *objectLab) addClass(class string, seed int) (experiment.Values, error) {
	others := slices.DeleteFunc(slices.Clone(g.pool.Classes()), func(name string) bool { return name == class })
	trained, err := g.fit(hmax.Name, renumbered{g.draw(g.most(), seed), others}, seed)
	if err != nil {
		return nil, err
	}
	few := renumbered{g.draw(5, seed), []string{class}}
	var own []int
	for i := range few.Len() {
		if few.Label(i).Class == 0 {
			own = append(own, i)
		}
	}
	pictures, err := eachImage(data.Subset(few, own), func(img *data.Image) (*data.Image, error) { return img, nil })
	if err != nil {
		return nil, err
	}
	m, err := trained.(*hmax.Model).Learn(hmax.NewLesson(class, pictures...))
	if err != nil {
		return nil, err
	}
	features, err := g.c2(m)
	if err != nil {
		return nil, err
	}
	scores, err := m.IT.Probabilities(features)
	if err != nil {
		return nil, err
	}
	test := renumbered{g.test, m.Classes}
	isOld := func(c int) bool { return c < len(others) }
	isNew := func(c int) bool { return !isOld(c) }
	v := experiment.Values{"after": byClass(test, scores, isOld), "new": byClass(test, scores, isNew)}
	for i := range scores { // a lesson leaves the old classes in their order
		scores[i] = scores[i][:len(others)]
	}
	v["before"] = byClass(test, scores, isOld)
	v["lost"] = v["before"] - v["after"]
	return v, nil
}

func hmaxLearn(l *experiment.Lab) (*experiment.Report, error) {
	g, err := openObjectLab(l)
	if err != nil {
		return nil, err
	}
	r := new(experiment.Report)
	caption := fmt.Sprintf(
		"Each class in turn is left out of training on %d pictures a class, and then added from five. Mean accuracy "+
			"by class (%%) on %d test pictures.",
		g.most(), g.test.Len())
	t := r.Add(caption, "added", "old classes before", "after", "lost", "new class")
	add := func(name string, s experiment.Sample) {
		t.Add(name, s.Spread("before", 1), s.Spread("after", 1), s.Spread("lost", 1), s.Spread("new", 1))
	}
	var all experiment.Sample
	for _, class := range g.pool.Classes() {
		measure := func(seed int) (experiment.Values, error) { return g.addClass(class, seed) }
		s, err := l.Repeat(hmax.Name, "adding "+class+" to "+g.condition(g.most()), l.Seeds, measure)
		if err != nil {
			return nil, err
		}
		add(class, s)
		all = append(all, s...)
	}
	add("mean ± standard deviation", all)
	held := all.Mean("lost") < 3 && all.Mean("new") > 50
	r.Claims()("a new object is learned from a few pictures, and the old ones are kept", held,
		"the old lose %.1f points, and %.0f%% of the new are recognised", all.Mean("lost"), all.Mean("new"))
	return r, nil
}
