// Package output tells the files that striate wrote from its users' own, by what they hold.
// So a result is not measured as if it were an image, and a user's file is not replaced by a result.
package output

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/striate/striate/internal/parallel"
)

// Mark names the software in each picture that is a result: in a PNG's text chunk, a GIF's comment and
// a TIFF's Software tag. Generated stimuli are inputs, and do not carry it.
const Mark = "striate (a result, not an input)"

// Generating is the hidden folder in which a dataset grows, until all of it is there.
const Generating = ".generating"

// headSize is how much of a file is searched for its signature.
const headSize = 2048

// signatures holds, by extension, the pattern that the head of our own file matches.
var signatures = sync.OnceValue(func() map[string]*regexp.Regexp {
	marked := regexp.MustCompile(regexp.QuoteMeta(Mark))
	// NumPy, and the libraries that imitate it, end the header with ", }".
	array := regexp.MustCompile(`\{'descr': '<f4', 'fortran_order': False, 'shape': \((\d+,)*\)\}`)
	return map[string]*regexp.Regexp{
		".png":  marked,
		".gif":  marked,
		".tif":  marked,
		".tiff": marked,
		".npy":  array,
		".npz":  array,
		".svg":  regexp.MustCompile(`Plotinum VG -->\n<svg width="([\d.]+)pt" height="([\d.]+)pt"`),
		".csv":  regexp.MustCompile(`^tensor,(axis\d+,)*value\n`),
		".json": regexp.MustCompile(`^\{"format":"striate",`),
		".dot":  regexp.MustCompile(`^digraph model \{\n\tgraph \[label=<<b>`),
		".zip":  regexp.MustCompile(`rdf\.yaml# Written by striate\.\r?\n`),
		".onnx": regexp.MustCompile(`(?s)^\x08.\x12\x07striate`), // the IR's version, then the producer's name
	}
})

func signature(path string) *regexp.Regexp { return signatures()[strings.ToLower(filepath.Ext(path))] }

// head returns the start of a file, or nothing if it cannot be read.
func head(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	b := make([]byte, headSize)
	n, _ := f.Read(b)
	return b[:n]
}

// Signed reports whether an ordinary file has the signature of our own files of its extension.
func Signed(path string) bool {
	pattern := signature(path)
	return pattern != nil && pattern.Match(head(path))
}

// IsResult reports whether striate wrote an ordinary file, as a result.
func IsResult(path string) bool { return Signed(path) || oldFigure(path) || oldMap(path, oldMapNames) }

// Results is [IsResult] for each entry of a folder.
func Results(dir string, entries []fs.DirEntry) []bool {
	hasSVG := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".svg") })
	names := sync.OnceValue(func() map[string]bool { return oldMapNames(dir) })
	results := make([]bool, len(entries))
	parallel.For(len(entries), func(i int) {
		path := filepath.Join(dir, entries[i].Name())
		if entries[i].Type().IsRegular() || regular(path) {
			results[i] = Signed(path) || hasSVG && oldFigure(path) ||
				oldMap(path, func(string) map[string]bool { return names() })
		}
	})
	return results
}

func regular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// RealPath is the one name of a file or folder, however it was reached: absolute, and through no link.
// If there is none, it gives the path as well as it can, with the error.
func RealPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return path, err
		}
		if filepath.VolumeName(path) != "" || path != "" && os.IsPathSeparator(path[0]) { // C:a or \a, on Windows
			path, _ = filepath.Abs(path)
		} else { // It is not cleaned, as .. after a link leads to the parent of its target.
			path = here + string(filepath.Separator) + path
		}
	}
	place, err := filepath.EvalSymlinks(path)
	if err != nil {
		return filepath.Clean(path), err
	}
	return place, nil
}

// Check returns an error unless a result may be written to path: there must be nothing there, or an empty
// file, or an earlier result of the same kind that is none of the inputs. Model files are never replaced.
func Check(path string, inputs ...string) error { return check(path, IsResult, inputs) }

// CheckText is [Check] for a kind of file that the caller knows by a pattern, which its first 2 kB match.
func CheckText(path, pattern string) error {
	return check(path, func(path string) bool { return regexp.MustCompile(pattern).Match(head(path)) }, nil)
}

func check(path string, ours func(path string) bool, inputs []string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // Nothing is there to lose, and the writing will report any other fault.
	}
	for _, input := range inputs {
		if Same(path, input) {
			return fmt.Errorf("%s: it is an input, and is not overwritten: choose another -o", path)
		}
	}
	if info.Mode().IsRegular() && (info.Size() == 0 || ours(path)) {
		return nil
	}
	return fmt.Errorf("%s: it is not an earlier result of this kind, and is not overwritten: "+
		"remove it, or choose another -o", path)
}
