package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// MaxRuns bounds a grid, which a few lists multiply quickly.
const MaxRuns = 100000

// NotApplied is a combination's value of a key that its optimizer does not have.
const NotApplied = "-"

// A Plan is a sweep with every job spelled out. It is a sweep folder's [PlanFile].
type Plan struct {
	Keys         []string      `json:"keys"`
	Seeds        int           `json:"seeds"`
	By           Criterion     `json:"by,omitzero"`
	Combinations []Combination `json:"combinations"` // the last key varies fastest
}

// A Combination is a point of the grid.
type Combination struct {
	Values []string        `json:"values"` // by key
	Job    json.RawMessage `json:"job"`    // the config.json of its first seed
	Inputs string          `json:"inputs"` // a digest of the files that it reads, once the plan has a folder
}

// JobKeys are the keys that are flags of `striate train`, and not settings.
func JobKeys() []string {
	return []string{"model", "init", "data", "test", "n", "holdout", "noise", "folds", "repeats"}
}

// Plan checks the sweep and spells it out. It opens no data.
func (s *Sweep) Plan() (*Plan, error) {
	if s.Seeds < 1 || s.Seeds > MaxRuns {
		return nil, fmt.Errorf("a sweep needs from 1 to %d seeds, not %d", MaxRuns, s.Seeds)
	}
	keys, grid, err := s.grid()
	if err != nil {
		return nil, err
	}
	p := &Plan{Keys: keys, Seeds: s.Seeds, By: s.By}
	refused, applied, seen := map[string]error{}, map[string]bool{}, map[string]bool{}
	for _, values := range grid {
		assignments := slices.Clone(s.Set)
		for k, key := range keys {
			assignments = append(assignments, key+"="+unbracketed(values[k]))
		}
		c := Combination{Values: values}
		var skipped map[string]error
		if c.Job, skipped, err = s.job(assignments); err != nil && len(keys) > 0 {
			return nil, fmt.Errorf("%s: %w", p.condition(c), err)
		} else if err != nil {
			return nil, err
		}
		for _, a := range assignments {
			key := keyOf(a)
			if skipped[key] == nil {
				applied[key] = true
			} else if refused[key] = skipped[key]; slices.Contains(keys, key) {
				c.Values[slices.Index(keys, key)] = NotApplied
			}
		}
		if !seen[p.condition(c)] {
			seen[p.condition(c)] = true
			p.Combinations = append(p.Combinations, c)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(refused)) {
		if !applied[key] {
			return nil, refused[key]
		}
	}
	return p, nil
}

func keyOf(assignment string) string {
	key, _, _ := strings.Cut(assignment, "=")
	return key
}

// grid returns the keys that vary, and each combination of their values.
func (s *Sweep) grid() (keys []string, grid [][]string, err error) {
	grid = [][]string{nil}
	for _, text := range s.Vary {
		key, values, err := parseAxis(text)
		switch {
		case err != nil:
			return nil, nil, err
		case key == "seed":
			return nil, nil, errors.New("the seed is varied by -seeds, which counts up from -seed")
		case slices.Contains(keys, key):
			return nil, nil, fmt.Errorf("%s is varied twice: give all its values in one list", key)
		case slices.ContainsFunc(s.Set, func(a string) bool { return keyOf(a) == key }):
			return nil, nil, fmt.Errorf("%s is both given and varied", key)
		case len(grid)*len(values) > MaxRuns/s.Seeds:
			return nil, nil, fmt.Errorf("the sweep has more than the limit of %d runs", MaxRuns)
		}
		var larger [][]string
		for _, before := range grid {
			for _, value := range values {
				larger = append(larger, append(slices.Clone(before), value))
			}
		}
		keys, grid = append(keys, key), larger
	}
	return keys, grid, nil
}

// listItem is a value with the comma after it: a list in brackets, or else all up to the comma.
var listItem = regexp.MustCompile(`\s*(\[[^\]]*\]|[^,]*?)\s*(,|$)`)

// parseAxis reads "key=a,b,c".
func parseAxis(text string) (key string, values []string, err error) {
	key, list, _ := strings.Cut(text, "=")
	key = strings.TrimSpace(key)
	for _, match := range listItem.FindAllStringSubmatch(list, -1) {
		if value := match[1]; slices.Contains(values, value) {
			return "", nil, fmt.Errorf("vary %s: %q is there twice", key, value)
		} else if value != "" {
			values = append(values, value)
		}
	}
	if key == "" || values == nil {
		return "", nil, fmt.Errorf("vary %q: write it as key=a,b,c", text)
	}
	return key, values, nil
}

func unbracketed(value string) string {
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		return value[1 : len(value)-1]
	}
	return value
}

// job returns the encoded job that the assignments make, and why each key that its optimizer lacks was skipped.
func (s *Sweep) job(assignments []string) (text []byte, skipped map[string]error, err error) {
	var first, rest []string
	for _, a := range assignments {
		if slices.Contains(JobKeys(), keyOf(a)) {
			first = append(first, a)
		} else {
			rest = append(rest, a)
		}
	}
	start := s.Start
	if start == nil {
		start = s.start
	}
	job, err := start(first)
	if err != nil {
		return nil, nil, err
	}
	skipped = map[string]error{}
	for _, a := range recipes.InOrder(rest) {
		if err := job.Set(a); errors.Is(err, train.ErrNotApplicable) {
			skipped[keyOf(a)] = err
		} else if err != nil {
			return nil, nil, err
		}
	}
	if job.Labelled() && job.Folds == 0 {
		job.Validation = s.Validation
	}
	if s.Resplit {
		job.DataSeed = 0
	} else if job.Labelled() {
		job.DataSeed = cmp.Or(job.DataSeed, job.Config.Seed, 1)
	}
	if job.Config.Solver != nil {
		return nil, nil, errors.New("a solver serves one run: add it to the registry's optimizers, and name it")
	}
	if err := job.Check(); err != nil {
		return nil, nil, err
	}
	text, err = job.Encode()
	return text, skipped, err
}

// start is the default of [Sweep.Start].
func (s *Sweep) start(assignments []string) (job *recipes.Job, err error) {
	given := map[string]string{"model": s.Model}
	for _, a := range assignments {
		key, value, _ := strings.Cut(a, "=")
		given[key] = value
	}
	if given["init"] != "" {
		job, err = s.Registry.FineTune(given["init"], given["model"])
	} else {
		job, err = s.Registry.NewJob(given["model"])
	}
	if err != nil {
		return nil, err
	}
	if given["folds"] != "" {
		job.Holdout = 0
	}
	for _, a := range assignments {
		switch keyOf(a) {
		case "model", "init":
		case "n":
			err = cmp.Or(err, settings.Set("count="+given["n"], job))
		default:
			err = cmp.Or(err, settings.Set(a, job))
		}
	}
	return job, err
}

// condition spells out a combination.
func (p *Plan) condition(c Combination) string {
	var parts []string
	for k, key := range p.Keys {
		parts = append(parts, key+"="+cell.Printable(c.Values[k]))
	}
	return cmp.Or(strings.Join(parts, " "), "as given")
}

func (p *Plan) summary() string {
	return fmt.Sprintf("%s, %s each", count(len(p.Combinations), "combination"), count(p.Seeds, "seed"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
