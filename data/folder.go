package data

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/striate/striate/internal/output"
)

// Folder reads a dataset that has one folder for each class, or such a dataset in each of the folders train and test
// (or val), beside which other folders are passed over. Classes are sorted by name. They are angles only if they are
// the four orientations: see [AsAngles] for others.
func (r Reader) Folder(dir string) (Source, error) {
	names, err := subfolders(dir)
	if err != nil {
		return Source{}, err
	}
	parts := slices.DeleteFunc(slices.Clone(names), notARole)
	if len(parts) >= 2 || len(parts) == len(names) {
		return r.classFolders(dir, parts)
	}
	// One such name among others may be a class, as train is among vehicles.
	if len(parts) == 1 && holdsOnlyFolders(filepath.Join(dir, parts[0])) {
		for _, name := range names {
			if !holdsOnlyFolders(filepath.Join(dir, name)) {
				return Source{}, fileError(dir, fmt.Errorf(
					"%q holds class folders, but %q does not: name the folder that has the classes", parts[0], name))
			}
		}
	}
	return r.classFolders(dir, []string{""})
}

func notARole(name string) bool { return roleOf(name) == unsplit }

// holdsOnlyFolders reports whether all of dir's images lie in folders below it.
func holdsOnlyFolders(dir string) bool {
	return !slices.ContainsFunc(Files(dir), func(f File) bool { return filepath.Dir(f.Path) == dir })
}

// classFolders reads the class folders in each of dir's parts.
func (r Reader) classFolders(dir string, parts []string) (Source, error) {
	var paths, names []string
	var roles []role
	for _, part := range parts {
		root := filepath.Join(dir, part)
		classes, err := subfolders(root)
		if err != nil {
			return Source{}, err
		}
		for _, class := range classes {
			files, err := classFiles(root, class)
			if err != nil {
				return Source{}, err
			}
			for _, f := range files {
				paths = append(paths, f.Path)
				names = append(names, class)
				roles = append(roles, roleOf(part))
			}
		}
	}
	if len(paths) == 0 {
		return Source{}, fileError(dir, errors.New("no images, other than striate's own results"))
	}
	classes, labels := classify(paths, names)
	pages := make([]page, len(labels))
	for i, label := range labels {
		pages[i] = page{Label: label, index: everyPage, role: roles[i]}
	}
	return divide(r.newFileSet(classes, pages)), nil
}

// subfolders names the folders in dir, of which there must be some.
func subfolders(dir string) ([]string, error) {
	if err := Unfinished(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fileError(dir, err)
	}
	var names []string
	for _, entry := range slices.DeleteFunc(entries, stray) {
		if kind, err := kindOf(filepath.Join(dir, entry.Name()), entry); err == nil && kind.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fileError(dir, errors.New("no class folders: put the images of each class in a folder of its own"))
	}
	return names, nil
}

// classFiles lists the images of one class. There are none in a folder of our own results, which is no class.
func classFiles(root, class string) ([]File, error) {
	// A link back to the root must not bring in the other classes.
	target, err := output.RealPath(root)
	if err != nil {
		return nil, fileError(root, err)
	}
	files := walk(filepath.Join(root, class), map[string]bool{target: true})
	if len(files) == 0 && !holdsResults(filepath.Join(root, class)) {
		return nil, fileError(root, fmt.Errorf("class %q is empty: add images to its folder, or remove it", class))
	}
	for _, f := range files {
		if f.Err != nil {
			return nil, f.Err
		}
	}
	return files, nil
}

// holdsResults reports whether striate wrote a run, a summary of maps or any other result in or below dir.
func holdsResults(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found = slices.Contains([]string{"config.json", "summary.csv"}, entry.Name()) || output.IsResult(path)
		}
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
