package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/output"
)

// A member is an image, with the group and sample that it belongs to.
type member struct {
	*image
	group, sample string
}

// bySubfolder puts each image in the group of the first folder on its path that the others of its summary do not
// all share. If they are all in one folder, the folder of results names their group.
func bySubfolder(folders []*folder) (members []member) {
	for _, f := range folders {
		root := commonFolder(f.images)
		nested := slices.ContainsFunc(f.images, func(img *image) bool { return folderOf(img) != root && img.found() })
		for _, img := range f.images {
			group, _, below := strings.Cut(strings.TrimPrefix(img.path, root), "/")
			if !nested {
				group = f.name(folders)
			} else if !below {
				group = path.Base(root)
			}
			members = append(members, member{image: img, group: group})
		}
	}
	if len(folders) == 1 { // Several keep the order in which they were named.
		slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.group, b.group) })
	}
	return members
}

// folderOf ends in a slash.
func folderOf(img *image) string { return img.path[:strings.LastIndexByte(img.path, '/')+1] }

// found reports whether any of the image was measured. A path that was mistyped must not move the others' groups.
func (img *image) found() bool {
	return slices.ContainsFunc(img.rows, func(r row) bool { return r.get("error") == "" })
}

// commonFolder is the deepest that holds all the images that were found. It ends in a slash.
func commonFolder(images []*image) (root string) {
	first := true
	for _, img := range images {
		if first && img.found() {
			root, first = folderOf(img), false
		}
		for img.found() && !strings.HasPrefix(img.path, root) {
			root = root[:strings.LastIndexByte(root[:len(root)-1], '/')+1]
		}
	}
	return root
}

// name tells a folder of results from the others.
func (f *folder) name(all []*folder) string {
	name := filepath.Base(f.home)
	if slices.ContainsFunc(all, func(other *folder) bool { return other != f && filepath.Base(other.home) == name }) {
		return filepath.ToSlash(filepath.Clean(f.dir))
	}
	return name
}

// spelling makes paths equal however they were typed.
func spelling(file string) string {
	return path.Clean(strings.ToLower(norm.NFKC.String(strings.ReplaceAll(file, `\`, "/"))))
}

// aliases lists what a table may call an image, the most exact first: the ends of its path, with and without the
// extension, and then the ends of each folder's above it. own counts those that are not a folder's.
func (img *image) aliases() (aliases []string, own int) {
	addEnds := func(place string) {
		for more := true; more; _, place, more = strings.Cut(place, "/") {
			aliases = append(aliases, place)
		}
	}
	full := spelling(img.path)
	aliases = []string{full, spelling(img.file)}
	addEnds(full)
	addEnds(strings.TrimSuffix(full, path.Ext(full)))
	own = len(aliases)
	for dir := path.Dir(full); dir != path.Dir(dir); dir = path.Dir(dir) {
		addEnds(dir)
	}
	return aliases, own
}

// A listing is a table of conditions.
type listing struct {
	path    string
	rows    []data.Condition
	byAlias map[string][]int // the rows that have it
	claims  map[int]string   // the image or folder that each row was taken to mean
}

func readListing(file, by string) (*listing, error) {
	rows, err := data.ReadConditions(file, by)
	if err != nil {
		return nil, err
	}
	home, err := output.RealPath(filepath.Dir(file))
	l := &listing{path: file, rows: rows, byAlias: map[string][]int{}, claims: map[int]string{}}
	for i, r := range rows {
		for _, alias := range []string{spelling(r.File), spelling(home + "/" + r.File)} {
			l.byAlias[alias] = append(l.byAlias[alias], i)
		}
	}
	return l, err
}

// find returns the row that names an image most exactly, or -1.
func (l *listing) find(img *image) (int, error) {
	aliases, own := img.aliases()
	at := slices.IndexFunc(aliases, func(alias string) bool { return l.byAlias[alias] != nil })
	if at < 0 {
		return -1, nil
	}
	rows := l.byAlias[aliases[at]]
	if exact := slices.DeleteFunc(slices.Clone(rows), func(i int) bool {
		return path.Base(l.rows[i].File) != path.Base(img.path)
	}); len(exact) > 0 { // A.tif and a.tif may both be there.
		rows = exact
	}
	first := l.rows[rows[0]]
	for _, i := range rows {
		if r := l.rows[i]; r.Group != first.Group || r.Sample != first.Sample {
			return 0, fmt.Errorf("%s: lines %d and %d both name %q, and differ: give it one row, with its folder",
				l.path, first.Line, r.Line, img.file)
		}
		if other := l.claims[i]; at < own && other != "" && other != img.path {
			return 0, fmt.Errorf("%s: line %d: %q could be %q or %q: give its folder and extension too",
				l.path, first.Line, first.File, other, img.path)
		}
		l.claims[i] = img.path
	}
	return rows[0], nil
}

// assign gives the members their groups and samples, in the order of the table, and drops those that it leaves out.
func (l *listing) assign(members []member) (listed []member, notes []string, err error) {
	byRow := make([][]member, len(l.rows))
	var unlisted, unmapped []string
	for _, m := range members {
		i, err := l.find(m.image)
		if err != nil {
			return nil, nil, err
		}
		if i >= 0 {
			byRow[i] = append(byRow[i], member{m.image, cmp.Or(l.rows[i].Group, m.group), l.rows[i].Sample})
		} else if m.found() {
			unlisted = append(unlisted, m.file)
		}
	}
	for i, r := range l.rows {
		if l.claims[i] != "" {
			continue
		}
		if unlisted != nil { // One may be the other, misspelt.
			return nil, nil, fmt.Errorf("%s: line %d: no mapped image is called %q, and %q has no row: "+
				"correct the line, or remove it", l.path, r.Line, r.File, unlisted[0])
		}
		unmapped = append(unmapped, r.File)
	}
	notes = append(leftOut(unlisted, "not in "+l.path), leftOut(unmapped, "in "+l.path+" but not mapped")...)
	return slices.Concat(byRow...), notes, nil
}

// leftOut is a note on some files, if there are any.
func leftOut(files []string, reason string) []string {
	switch len(files) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("Left out, as %s: %s.", reason, files[0])}
	}
	return []string{fmt.Sprintf("Left out, as %s: %s and %d more.", reason, files[0], len(files)-1)}
}
