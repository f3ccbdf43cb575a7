package data

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/striate/striate/internal/parallel"
)

// A fileSet is a dataset of the pages of image files.
type fileSet struct {
	classes []string
	pages   []page
	stacks  *openStacks
	prints  []atomic.Uint64 // each page's [fingerprint], once it is known
}

// A page is an image in a file, whose path is the label's name.
type page struct {
	Label
	index   int  // in the file, from 0
	stacked bool // the file has others
	role    role
}

// everyPage is the index that stands for all the pages of a file.
const everyPage = -1

// newFileSet returns the dataset of these pages, with an image for each that everyPage stands for.
func (r Reader) newFileSet(classes []string, listed []page) fileSet {
	// A stack is opened once, however many rows name it.
	var paths []string
	for _, p := range listed {
		paths = append(paths, p.Name)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	counts := make([]int, len(paths))
	parallel.For(len(paths), func(i int) { counts[i] = r.Pages(paths[i]) })

	set := fileSet{classes: classes, stacks: &openStacks{reader: r, open: map[string]*sharedStack{}}}
	for _, p := range listed {
		file, _ := slices.BinarySearch(paths, p.Name)
		p.stacked = counts[file] > 1
		if p.index != everyPage {
			set.pages = append(set.pages, p)
			continue
		}
		for p.index = range counts[file] {
			set.pages = append(set.pages, p)
		}
	}
	set.prints = make([]atomic.Uint64, len(set.pages))
	return set
}

// Unlabelled returns the images that [Files] finds, as a dataset with no classes.
func (r Reader) Unlabelled(paths ...string) (Dataset, error) {
	var listed []page
	for _, f := range Files(paths...) {
		if f.Err != nil {
			return nil, f.Err
		}
		listed = append(listed, page{Label: Label{Name: f.Path, Class: -1, Angle: math.NaN()}, index: everyPage})
	}
	return r.newFileSet(nil, listed), nil
}

func (f fileSet) Len() int          { return len(f.pages) }
func (f fileSet) Classes() []string { return f.classes }
func (f fileSet) Label(i int) Label { return f.pages[i].Label }

func (f fileSet) Image(i int) (*Image, error) {
	p := f.pages[i]
	if p.stacked {
		return f.stacks.read(p.Name, p.index)
	}
	s, err := f.stacks.reader.Open(p.Name)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.Len() > 1 {
		return nil, fileError(p.Name, errors.New("a TIFF stack under another format's name: end it in .tif"))
	}
	return s.Page(p.index)
}

// openStacks keeps stacks open, since opening one takes time in proportion to its pages.
// The collector closes those that are left.
type openStacks struct {
	reader Reader
	mu     sync.Mutex
	open   map[string]*sharedStack
}

// mostOpen leaves room for a training and a test set under the usual limit of 1024 open files.
const mostOpen = 200

type sharedStack struct {
	stack   func() (*Stack, error) // opens it the first time
	readers int
}

func (o *openStacks) read(path string, index int) (*Image, error) {
	shared := o.acquire(path)
	defer o.release(shared)
	s, err := shared.stack()
	if err != nil {
		return nil, err
	}
	return s.Page(index)
}

func (o *openStacks) acquire(path string) *sharedStack {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open[path] == nil {
		if len(o.open) >= mostOpen {
			o.closeOne()
		}
		o.open[path] = &sharedStack{stack: sync.OnceValues(func() (*Stack, error) { return o.reader.Open(path) })}
	}
	o.open[path].readers++
	return o.open[path]
}

func (o *openStacks) release(shared *sharedStack) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shared.readers--
}

// closeOne closes any stack that is not being read.
func (o *openStacks) closeOne() {
	for path, shared := range o.open {
		if shared.readers > 0 {
			continue
		}
		if s, err := shared.stack(); err == nil {
			s.Close()
		}
		delete(o.open, path)
		return
	}
}
