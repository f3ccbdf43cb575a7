package lissom

import "slices"

// Measures sums up the model's present map and its development. docs/lissom.md
// defines each name. Those that cannot be measured are left out.
func (m *Model) Measures() map[string]float64 {
	now, frames := m.Measure(), m.development()
	values := map[string]float64{
		"activity": m.activity(), "selectivity": now.MeanSelectivity(),
		"neighbours_deg": now.Neighbours(now.Apart), "rarest_share": slices.Min(now.Histogram(bins)),
	}
	if first := frames[0].MeanSelectivity(); first > 0 {
		values["selectivity_gain"] = now.MeanSelectivity() / first
	}
	half := slices.IndexFunc(frames, func(f Frame) bool { return 2*f.Step >= frames[len(frames)-1].Step })
	if half < len(frames)-1 {
		values["stability"] = frames[half].Similarity(now)
	}
	centre := now.Centre(m.measured)
	values["pinwheels"] = float64(len(centre.Pinwheels()))
	if spacing := centre.Spectrum().Spacing(); spacing > 0 {
		values["spacing"], values["pinwheel_density"] = spacing, centre.PinwheelDensity()
	}
	if links, ok := m.compareLinks(now.Apart); ok {
		values["links_kept"], values["linked_deg"], values["unlinked_deg"] = links.Kept, links.Linked, links.Unlinked
	}
	if m.Eyes() == 1 {
		return values
	}
	values["monocular"], values["neighbours_other_eye"] = now.Monocular(), now.Neighbours(now.OtherEye)
	if spacing := now.DominanceSpectrum().Spacing(); spacing > 0 {
		values["dominance_spacing"] = spacing
	}
	if links, ok := m.compareLinks(now.OtherEye); ok {
		values["linked_other_eye"], values["unlinked_other_eye"] = links.Linked, links.Unlinked
	}
	return values
}

// bins of preference are 15 degrees wide.
const bins = 12
