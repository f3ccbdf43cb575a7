package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/internal/stats"
)

// A measure is a column of the summary that can be compared.
type measure struct {
	name  string
	label string // of an axis, if that is not the name
	axial bool   // 0 and 180 are the same
	usual bool   // it is compared unless others are chosen
	sized bool   // it is in the row's unit of length
}

var measures = append([]measure{
	{name: "order_parameter", label: "order parameter", usual: true},
	{name: "angle", label: "dominant angle, °", axial: true, usual: true},
	{name: "dispersion", label: "dispersion, °", usual: true},
	{name: "coherency", usual: true},
	{name: "half_length", label: "half length of order", usual: true, sized: true},
	{name: "mean_angle_to_axis", label: "mean angle to long axis, °", usual: true},
	{name: "mean_angle_to_reference", label: "mean angle to reference, °", usual: true},
	{name: "mean_angle_to_boundary", label: "mean angle to boundary, °", usual: true},
	{name: "axis", label: "long axis, °", axial: true},
	{name: "area", sized: true},
	{name: "elongation"},
	{name: "energy"},
	{name: "length", label: "length of structure, pixels"},
	{name: "peaks"},
}, relativeMeasures()...)

// relativeMeasures are the rest that set structure against a direction. Their angles, from 0 to 90, are magnitudes.
func relativeMeasures() (all []measure) {
	for _, direction := range []string{"axis", "reference", "boundary"} {
		for _, start := range []string{"angle_to_", "order_to_", "share_along_", "share_across_"} {
			all = append(all, measure{name: start + direction})
		}
	}
	return all
}

// chooseMeasures finds the named measures, or else the usual ones, among those that some folder has.
func chooseMeasures(folders []*folder, names []string) (chosen []measure, err error) {
	var known []string
	for _, m := range measures {
		if !slices.ContainsFunc(folders, func(f *folder) bool { return slices.Contains(f.header, m.name) }) {
			continue
		}
		known = append(known, m.name)
		if slices.Contains(names, m.name) || m.usual && len(names) == 0 {
			chosen = append(chosen, m)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, settings.Unknown("measure", name, known)
		}
	}
	return chosen, nil
}

func withoutNaN(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// mean passes over NaN, and is NaN if that is all there is.
func (m measure) mean(values []float64) float64 {
	if m.axial {
		return stats.MeanAxis(withoutNaN(values))
	}
	return stat.Mean(withoutNaN(values), nil)
}

// meanOf is the mean over rows.
func (m measure) meanOf(rows []row) (mean float64, err error) {
	values := make([]float64, len(rows))
	for i, r := range rows {
		if values[i], err = r.number(m.name); err != nil {
			return 0, err
		}
	}
	return m.mean(values), nil
}

// centre is the median of magnitudes, or the mean of axes.
func (m measure) centre(values []float64) float64 {
	if m.axial || len(values) == 0 {
		return m.mean(values)
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
