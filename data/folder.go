package data

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Folder reads a dataset that has one folder for each class, or such a dataset
// in each of the folders train and test (or val). Classes are sorted by name.
// They are angles if each is named 0, 45, 90 or 135, or has a unit, as in 30deg.
func (r Reader) Folder(dir string) (Source, error) {
	parts, err := subfolders(dir)
	if err != nil {
		return Source{}, err
	}
	notSplit := func(name string) bool { return roleOf(name) == unsplit }
	if slices.ContainsFunc(parts, notSplit) {
		parts = []string{""}
	}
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
				paths, names, roles = append(paths, f.Path), append(names, class), append(roles, roleOf(part))
			}
		}
	}
	return divide(r.classify(paths, names), roles), nil
}

// subfolders names the folders in dir, of which there must be some.
func subfolders(dir string) ([]string, error) {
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
		return nil, fileError(dir, errors.New("no class folders: put the images of each class in a folder named after it"))
	}
	return names, nil
}

// classFiles lists the images of one class.
func classFiles(root, class string) ([]File, error) {
	// A link back to the root must not bring in the other classes.
	target, err := realPath(root)
	if err != nil {
		return nil, fileError(root, err)
	}
	files := walk(filepath.Join(root, class), map[string]bool{target: true})
	if len(files) == 0 {
		return nil, fileError(root, fmt.Errorf("class %q is empty: add images to its folder, or remove it", class))
	}
	for _, f := range files {
		if f.Err != nil {
			return nil, f.Err
		}
	}
	return files, nil
}
