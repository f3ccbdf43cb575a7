package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/striate/striate/internal/output"
)

// names gives each page the name that its files start with. It compares names in lower case,
// which some file systems do not tell apart.
type names struct {
	dir    string
	layout Layout
	files  map[string][]string // those in the folder that end as outputs do, by the name that they start with
	taken  map[string]bool     // by a row, or by such a file
	tried  map[string]int      // how many numbers each name has used up
}

func readNames(dir string, layout Layout) (*names, error) {
	n := &names{dir, layout, map[string][]string{}, map[string]bool{}, map[string]int{}}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		name, suffix := splitOutput(e.Name())
		if layout.outputs(suffix) != nil {
			n.files[name], n.taken[name] = append(n.files[name], e.Name()), true
		}
	}
	return n, err
}

func splitOutput(file string) (name, suffix string) {
	file = strings.ToLower(file)
	dash := max(strings.LastIndexByte(file, '-'), 0)
	return file[:dash], file[dash:]
}

// plainName is the name that a page would have if no other had it.
func plainName(p Place) string {
	const longest = 200 // bytes, which leaves room for the rest within the usual limit of 255
	name := stem(p.File)
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "")
	}
	if p.Page > 0 {
		name += fmt.Sprint("-page", p.Page)
	}
	return name
}

// claim takes the name, or the first of name~2, name~3 and so on that is free.
func (n *names) claim(name string) string {
	free, plain := name, strings.ToLower(name)
	for n.taken[strings.ToLower(free)] {
		n.tried[plain]++
		free = fmt.Sprint(name, "~", n.tried[plain]+1)
	}
	n.taken[strings.ToLower(free)] = true
	return free
}

// own lists the files of a name that are our own results, and reports whether all of them are.
// A user may have put one there, or saved over one. Those of the first release were not marked.
func (n *names) own(name string, unmarked bool) (files []string, all bool) {
	named := n.files[strings.ToLower(name)]
	for _, file := range named {
		_, suffix := splitOutput(file)
		o := n.layout.outputs(suffix)[0]
		path := filepath.Join(n.dir, file)
		ours := output.Signed(path) || unmarked && output.Unmarked(path)
		if o.Header != "" {
			ours = output.CheckText(path, "^"+regexp.QuoteMeta(o.Header)) == nil
		}
		if ours {
			files = append(files, file)
		}
	}
	return files, len(files) == len(named)
}
