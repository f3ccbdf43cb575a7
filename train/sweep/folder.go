package sweep

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/train/recipes"
)

// name begins the name of each file of the report.
const name = "sweep"

// What a sweep's folder holds, beside its report.
const (
	PlanFile   = "plan.json"
	RunsFolder = "runs" // a run folder for each combination and seed
)

// ReadPlan reads the plan of a sweep's folder.
func ReadPlan(dir string) (*Plan, error) {
	path := filepath.Join(dir, PlanFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := new(Plan)
	uneven := func(c Combination) bool { return len(c.Values) != len(p.Keys) }
	if json.Unmarshal(text, p) != nil || len(p.Combinations) == 0 || slices.ContainsFunc(p.Combinations, uneven) ||
		p.Seeds < 1 || p.Seeds > MaxRuns/len(p.Combinations) {
		return nil, fmt.Errorf("%s: the file is damaged, or is not a sweep's plan", path)
	}
	return p, nil
}

// RunFolders lists the finished runs in a sweep's folder. It is nil for any other path.
func RunFolders(dir string) (folders []string) {
	if _, err := ReadPlan(dir); err != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(dir, RunsFolder))
	for _, e := range entries {
		folder := filepath.Join(dir, RunsFolder, e.Name())
		if _, err := os.Stat(filepath.Join(folder, graph.FileName)); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// ID is a short name that is the same for plans which can go on from one another's folder.
func (p *Plan) ID() string {
	h := sha256.New()
	for _, c := range p.Combinations {
		fmt.Fprintf(h, "%s %s\n", p.condition(c), c.Job)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:4])
}

var notInNames = regexp.MustCompile(`[^\w.]+`)

// folderName names a run. The combination's number keeps apart values that are alike once made safe.
func (p *Plan) folderName(combination int, seed uint64) string {
	parts := []string{fmt.Sprintf("%0*d", len(fmt.Sprint(len(p.Combinations))), combination+1)}
	for _, value := range p.Combinations[combination].Values {
		parts = append(parts, fmt.Sprintf("%.20s", notInNames.ReplaceAllString(filepath.Base(value), "_")))
	}
	return fmt.Sprintf("%.100s-seed%d", strings.Join(parts, "-"), seed)
}

// claim locks a folder that is empty or holds this plan's sweep, and writes the plan there.
func (p *Plan) claim(registry *recipes.Registry, dir string) (unlock func(), err error) {
	if err := p.digestInputs(registry); err != nil {
		return nil, err
	}
	if err := cmp.Or(os.MkdirAll(dir, 0o777), p.checkFolder(dir)); err != nil { // before a lock is left in it
		return nil, err
	}
	if unlock, err = atomicfile.Lock(dir); err != nil {
		return nil, err
	}
	atomicfile.Sweep(dir)
	text, err := json.MarshalIndent(p, "", "  ")
	if err = cmp.Or(err, p.checkFolder(dir)); err == nil { // another sweep may have come and gone
		err = atomicfile.WriteBytes(filepath.Join(dir, PlanFile), append(text, '\n'))
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (p *Plan) digestInputs(registry *recipes.Registry) error {
	known := map[string]string{}
	for i, c := range p.Combinations {
		job, err := registry.DecodeJob(c.Job)
		if err != nil {
			return err
		}
		key := job.DataKey()
		if known[key] == "" {
			if known[key], err = job.Inputs(); err != nil {
				return err
			}
		}
		p.Combinations[i].Inputs = known[key]
	}
	return nil
}

// checkFolder refuses a folder whose results would not be this plan's.
func (p *Plan) checkFolder(dir string) error {
	earlier, err := ReadPlan(dir)
	if errors.Is(err, fs.ErrNotExist) {
		entries, err := os.ReadDir(dir)
		// Hidden files are no results: a lock, what a killed writer left, or a file manager's own.
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
			return fmt.Errorf("%s: the folder is not empty, and holds no sweep: name another", dir)
		}
		return err
	} else if err != nil {
		return err
	}
	if change := p.changeFrom(earlier); change != "" && holdsResults(dir) {
		return fmt.Errorf("%s: %s, and results are never mixed: name another folder", dir, change)
	}
	return nil
}

// holdsResults is false for a sweep that failed before it trained anything, which must not bar its own correction.
func holdsResults(dir string) bool {
	cells, _ := fs.Glob(os.DirFS(dir), "cells/*.json")
	weights, _ := fs.Glob(os.DirFS(dir), RunsFolder+"/*/*.safetensors")
	return len(cells)+len(weights) > 0
}

// changeFrom names a difference from an earlier plan that would change a run. More seeds, or fewer, change none.
func (p *Plan) changeFrom(earlier *Plan) string {
	sameValues := func(a, b Combination) bool { return slices.Equal(a.Values, b.Values) }
	if !slices.Equal(p.Keys, earlier.Keys) || !slices.EqualFunc(p.Combinations, earlier.Combinations, sameValues) {
		return "the sweep there has another grid (" + earlier.describeGrid() + ")"
	}
	for i, c := range p.Combinations {
		was, is := flatten(earlier.Combinations[i].Job), flatten(c.Job)
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(is))) {
			isPath := key == "data" || key == "test" || key == "init" // files may be moved
			if was[key] != is[key] && !isPath {
				return fmt.Sprintf("the sweep there has %s %s, not %s",
					key, cmp.Or(was[key], "unset"), cmp.Or(is[key], "unset"))
			}
		}
		if c.Inputs != earlier.Combinations[i].Inputs {
			return "the data or the first weights have changed since the sweep there began"
		}
	}
	return ""
}

func (p *Plan) describeGrid() string {
	var axes []string
	for k, key := range p.Keys {
		axes = append(axes, key+"="+strings.Join(p.valuesOf(k), ","))
	}
	return cmp.Or(strings.Join(axes, " "), "nothing varies")
}

// valuesOf lists the values that key k was given.
func (p *Plan) valuesOf(k int) (values []string) {
	for _, c := range p.Combinations {
		if v := c.Values[k]; v != NotApplied && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// flatten gives the values in a JSON object, by their paths.
func flatten(object json.RawMessage) map[string]string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // a damaged job has none, and so differs
	flat := map[string]string{}
	for key, value := range fields {
		if !bytes.HasPrefix(value, []byte("{")) {
			flat[key] = strings.Join(strings.Fields(string(value)), "")
			continue
		}
		for inner, text := range flatten(value) {
			flat[key+"."+inner] = text
		}
	}
	return flat
}
