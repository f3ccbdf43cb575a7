package data

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/internal/imagefile"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/parallel"
)

// A File is one item of a batch: an image to read, or the reason why a path
// gave none.
type File struct {
	Path  string
	Named bool  // it was given by its own path, and not found in a folder
	Err   error // names the path
}

// Files lists the given files, and the images in and below the given folders
// in order of name. Within folders it passes over hidden and stray files. A
// path that fails gives an entry with an error, so that a batch can go on.
//
// The maps, figures and arrays that striate wrote are results, and are left out, even if a
// pattern such as *.png names them. They are listed only when nothing else is named.
func Files(paths ...string) []File {
	found := make([][]File, len(paths))
	parallel.For(len(paths), func(i int) { found[i] = filesOf(paths[i]) })
	files := slices.Concat(found...)
	if len(files) == 0 {
		for _, path := range paths {
			files = append(files, File{Path: path, Named: true})
		}
	}
	return files
}

// filesOf is empty only for a result.
func filesOf(path string) []File {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return failed(path, err)
	case info.IsDir():
		if found := walk(path, map[string]bool{}); len(found) > 0 {
			return found
		}
		return failed(path, errors.New("no images in this folder"))
	case info.Mode().IsRegular() && output.IsResult(path):
		return nil
	}
	return []File{{Path: path, Named: true}}
}

func failed(path string, err error) []File { return []File{{Path: path, Err: fileError(path, err)}} }

var errUnfinished = errors.New("striate generate has not finished this folder: run it again")

// Unfinished returns an error for a folder that is still being generated, or never was to its end.
func Unfinished(dir string) error {
	if _, err := os.Lstat(filepath.Join(dir, output.Generating)); err == nil {
		return fileError(dir, errUnfinished)
	}
	return nil
}

// walk lists the images below dir. It follows symbolic links, but enters no
// folder twice.
func walk(dir string, seen map[string]bool) []File {
	target, err := output.RealPath(dir)
	if err != nil {
		return failed(dir, err)
	}
	if seen[target] {
		return nil
	}
	seen[target] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return failed(dir, err)
	}
	if err := Unfinished(dir); err != nil {
		return []File{{Path: dir, Err: err}}
	}
	entries = slices.DeleteFunc(entries, stray)
	results := output.Results(dir, entries)
	var files []File
	for i, entry := range entries {
		if results[i] {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		named := slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
		switch kind, err := kindOf(path, entry); {
		case err != nil && named:
			files = append(files, failed(path, err)...)
		case err != nil: // A broken link that was not meant as an image.
		case kind.IsDir():
			files = append(files, walk(path, seen)...)
		case kind.IsRegular() && (named || isImage(path)):
			files = append(files, File{Path: path})
		}
	}
	return files
}

var (
	singlePage = strings.Fields(".png .jpg .jpeg .jpe .jfif .bmp .gif .webp .pbm .pgm .ppm .pnm")
	extensions = append(strings.Fields(".tif .tiff .btf .npy"), singlePage...)
)

// mayBeStack goes by the name, which spares a large dataset from opening every file.
func mayBeStack(path string) bool {
	return !slices.Contains(singlePage, strings.ToLower(filepath.Ext(path)))
}

// stray reports whether an entry is hidden, or was left by an operating system.
func stray(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return name[0] == '.' || slices.Contains([]string{"thumbs.db", "__macosx", "@eadir", "$recycle.bin"}, name)
}

// kindOf is the type of an entry, or of what it links to.
func kindOf(path string, entry fs.DirEntry) (fs.FileMode, error) {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type(), nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

// isImage reports whether a file starts as an image does.
func isImage(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, imagefile.HeadSize)
	n, _ := f.Read(head)
	return imagefile.Recognise(head[:n])
}
