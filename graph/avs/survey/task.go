package survey

import (
	"crypto/rand"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/parallel"
)

// An input is an image file on its way through a survey.
type input struct {
	stack      *data.Stack // nil if it could not be opened
	id, former identity
	stamp      string      // all else that decides its results
	files      *stackFiles // nil if it has none beside its pages'
	failed     bool        // some page of it, so far
}

// A task is one page to map.
type task struct {
	*input
	place Place
	index int  // among the file's pages, from 0
	last  bool // of them

	done    chan bool
	rows    []Row
	record  []Cell            // how they were made
	staged  map[string]string // the hidden file that holds each suffix's output
	part    stackPart         // what it adds to its stack's files
	sound   bool              // it has a result, and any errors are only those of single shapes
	resumed bool              // the rows are from a run that was cut short, and are in the folder already
}

func (t *task) key() key { return key{t.id, t.index + 1} }

func (t *task) fail(err error) {
	t.rows, t.staged = []Row{{Place: t.place, Err: data.Blame(t.place.File, err)}}, nil
	t.part, t.sound = stackPart{}, false
}

func (in *input) close() {
	if in.stack != nil {
		in.stack.Close()
	}
}

// tasks opens the files in turn, and gives their pages.
func (s *Survey) tasks(files []data.File) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		for _, f := range files {
			in, err := s.open(f)
			pages := 1
			if err == nil {
				pages = in.stack.Len()
			}
			for i := range pages {
				t := &task{input: in, place: Place{File: f.Path}, index: i, last: i == pages-1}
				t.record = []Cell{{"flags", s.flags}, {"model", s.model}}
				if err != nil {
					t.fail(err)
				} else {
					t.place = placeOf(f.Path, in.stack, i)
					s.folder.resume(t)
				}
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (s *Survey) open(f data.File) (*input, error) {
	images := s.folder.images
	in := &input{id: identity{Source: images.source(f.Path)}}
	var err error
	if in.stack, err = s.regions.open(f); err == nil {
		in.id.Checksum = images.checksum(f.Path)
		in.stamp = s.flags + s.model + s.regions.stamp(f.Path)
		in.files = s.newStackFiles(in)
	}
	in.former = images.former(in.id)
	return in, err
}

// work maps a page, and writes its files under hidden names.
func (s *Survey) work(t *task) {
	if t.rows != nil {
		return
	}
	defer s.budget.take(t.stack, t.index)()
	if err := s.measure(t); err != nil {
		t.fail(err)
	}
}

func (s *Survey) measure(t *task) error {
	loaded := s.regions.read(t.place.File, t.stack, t.index)
	if loaded.err != nil {
		return loaded.err
	}
	page := &Page{Place: t.place, Image: loaded.img, Boundary: loaded.boundary, survey: s, task: t}
	for _, area := range loaded.areas {
		if area.Name == "" {
			area.Name = s.layout.Whole
		}
		row := Row{Place: t.place, Number: area.Number, Err: data.Blame(t.place.File, area.Err)}
		row.Region = area.Name
		t.rows = append(t.rows, row)
		if area.Err == nil {
			page.Areas = append(page.Areas, area)
		}
	}
	if len(page.Areas) == 0 {
		return nil
	}
	results, err := s.mapper.Map(page)
	if err != nil {
		return err
	}
	for i := range t.rows {
		if t.rows[i].Err == nil {
			t.rows[i].Result, results = results[0], results[1:]
		}
	}
	t.sound = !slices.ContainsFunc(loaded.areas, func(a Area) bool { return a.Err != nil && a.Shape == nil })
	for _, write := range page.frames {
		if err := write(); err != nil {
			return err
		}
	}
	t.staged = map[string]string{}
	for _, f := range page.files {
		t.staged[f.suffix] = rand.Text() + f.suffix
	}
	return parallel.Try(len(page.files), func(i int) error {
		f := page.files[i]
		return atomicfile.Write(filepath.Join(s.folder.dir, workFolder, t.staged[f.suffix]), f.write)
	})
}

// A budget bounds the memory of the pages in hand: small ones are mapped side by side, and a large
// one alone, since it can keep all the cores busy by itself.
type budget struct{ mu sync.RWMutex }

// take waits until there is room for a page.
func (b *budget) take(stack *data.Stack, i int) (giveBack func()) {
	const small, together = 2 << 20, 32 << 20 // pixels: about 60 MB for one page, and 1 GB for all
	if size := stack.Size(i); size.X*size.Y > min(small, together/runtime.GOMAXPROCS(0)) {
		b.mu.Lock()
		return b.mu.Unlock
	}
	b.mu.RLock()
	return b.mu.RUnlock
}
