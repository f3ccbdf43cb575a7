package data

import (
	"slices"
	"strings"
)

// Version1 reads labels and splits them as runs of format version 1 did, so that those runs resume with the images
// that they began with. Nothing else should use it: its splits can leak.
type Version1 struct{ Reader Reader }

// Folder is [Reader.Folder], but any other folder beside train and test makes classes of them all.
func (v Version1) Folder(dir string) (Source, error) {
	parts, err := subfolders(dir)
	if err != nil {
		return Source{}, err
	}
	if slices.ContainsFunc(parts, notARole) {
		parts = []string{""}
	}
	return v.Reader.classFolders(dir, parts)
}

// List is [Reader.List], without the columns that version 1 passed over, and with its rule for angles as labels.
func (v Version1) List(csvPath string) (Source, error) {
	unread := strings.Fields("page angle angle_degrees orientation_deg width height w h")
	return v.Reader.readList(csvPath, func(s sheet) {
		for i, name := range s.columns {
			degreeSign := name == "angle_deg" && !strings.Contains(strings.ToLower(s.headings[i]), "deg")
			if degreeSign || slices.Contains(unread, name) {
				s.columns[i] = ""
			}
		}
		if label := s.find(labelColumns...); !s.has("angle_deg") && mostlyOrientations(s, label) {
			s.columns[slices.Index(s.columns, label)] = "angle_deg"
		}
	})
}

// mostlyOrientations reports whether a column has none, and otherwise more orientation classes than others.
func mostlyOrientations(s sheet, column string) bool {
	var names []string
	for _, row := range s.rows {
		names = append(names, s.cell(row, column))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(Orientations(), name)
	})
	return slices.ContainsFunc(others, isNone) && 2*len(others) < len(names)
}

// Split is [Split] by the labels' names alone.
func (Version1) Split(d Dataset, share float64, seed uint64) (train, test Dataset) {
	return split(d, share, seed, func(int) uint64 { return 0 })
}
