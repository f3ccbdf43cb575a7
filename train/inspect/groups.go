package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/internal/settings"
)

// A Group is runs that are shown as one, by their mean and spread.
type Group struct {
	Name string
	Runs []*Run
}

// Groups are what tables and learning curves set side by side.
type Groups []Group

// Each makes every run a group of its own.
func Each(runs ...*Run) (groups Groups) {
	for _, r := range runs {
		groups = append(groups, Group{Name: r.Name, Runs: []*Run{r}})
	}
	return groups
}

// BySeed groups the runs that differ only in their seed, and have come equally far.
// A group of several is named by the settings that tell it from the other groups.
func BySeed(runs ...*Run) (groups Groups) {
	var keys []string
	for _, r := range runs {
		key, at := r.allButSeed(), len(groups)
		sameSeed := func(other *Run) bool { return other.Job.Config.Seed == r.Job.Config.Seed }
		for i, g := range groups {
			if key != "" && keys[i] == key && !slices.ContainsFunc(g.Runs, sameSeed) {
				at = min(at, i)
			}
		}
		if at == len(groups) {
			groups, keys = append(groups, Group{Name: r.Name}), append(keys, key)
		}
		groups[at].Runs = append(groups[at].Runs, r)
	}
	names := groups.differences()
	for i, g := range groups {
		slices.SortFunc(g.Runs, func(a, b *Run) int { return cmp.Compare(a.Job.Config.Seed, b.Job.Config.Seed) })
		switch {
		case len(g.Runs) == 1:
		case names[i] == "" || slices.Contains(names[:i], names[i]) || slices.Contains(names[i+1:], names[i]):
			groups[i].Name = fmt.Sprintf("%s and %d more", g.Name, len(g.Runs)-1)
		default:
			groups[i].Name = names[i]
		}
	}
	return groups
}

// allButSeed is empty for a run that has no job.
func (r *Run) allButSeed() string {
	if r.Job == nil {
		return ""
	}
	job := *r.Job
	job.Config.Seed = 0
	text, err := json.Marshal([]any{job, len(r.History), len(r.points()), r.Test != nil})
	if err != nil {
		return ""
	}
	return string(text)
}

// differences spells out, for each group, the settings that tell the groups apart. It leaves out
// one that only follows from earlier ones, as a rate does from the optimizer.
func (groups Groups) differences() []string {
	values := make([]map[string]string, len(groups))
	var order []string
	for i, g := range groups {
		values[i] = map[string]string{}
		if job := g.Runs[0].Job; job != nil {
			model := settings.Field{Name: "model", Value: job.Model}
			for _, f := range slices.Concat([]settings.Field{model}, jobSettings(job), settings.List(job.Settings)) {
				if values[i][f.Name] = f.Value; f.Name != "seed" && !slices.Contains(order, f.Name) {
					order = append(order, f.Name)
				}
			}
		}
	}
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	names := make([]string, len(groups))
	for _, setting := range order {
		longer := slices.Clone(names)
		for i := range longer {
			if value, ok := values[i][setting]; ok {
				longer[i] = strings.TrimSpace(longer[i] + " " + setting + "=" + value)
			}
		}
		if distinct(longer) > distinct(names) {
			names = longer
		}
	}
	return names
}
