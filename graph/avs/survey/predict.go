package survey

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/graph"
)

// An Answer is a model's prediction for one region of one page.
type Answer struct {
	Place
	graph.Prediction
	Err error // names the file
}

// batchSize is the number of pages that are answered together.
const batchSize = 512

// Predict answers for each region of each page of the files, on all cores, as striate predict
// does. It reports the answers in order, some at a time, and goes on past those that fail.
func (s *Selection) Predict(p *graph.Predictor, files []data.File, report func([]Answer) error) error {
	if slices.ContainsFunc(s.regions, Region.many) {
		return errors.New("a prediction takes only rectangles and masks")
	}
	files, err := s.match(files)
	if err != nil {
		return err
	}
	for files := range slices.Chunk(files, batchSize) {
		// The first pages go together, and each stack is then opened again for the rest.
		pages := make([]int, len(files))
		answers := s.answer(p, len(files), func(i int) loadedPage {
			stack, err := s.open(files[i])
			if err != nil {
				return loadedPage{place: Place{File: files[i].Path}, err: err}
			}
			defer stack.Close()
			pages[i] = stack.Len()
			return s.read(files[i].Path, stack, 0)
		})
		reported := 0
		for i, f := range files {
			if pages[i] <= 1 && i < len(files)-1 {
				continue
			}
			if err := report(slices.Concat(answers[reported : i+1]...)); err != nil {
				return err
			}
			reported = i + 1
			if err := s.laterPages(p, f, pages[i], report); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Selection) laterPages(p *graph.Predictor, f data.File, pages int, report func([]Answer) error) error {
	if pages <= 1 {
		return nil
	}
	stack, err := s.open(f)
	if err != nil {
		return report([]Answer{{Place: Place{File: f.Path, Page: 2}, Err: err}})
	}
	defer stack.Close()
	for first := 1; err == nil && first < pages; first += batchSize {
		read := func(i int) loadedPage { return s.read(f.Path, stack, first+i) }
		answers := s.answer(p, min(batchSize, pages-first), read)
		err = report(slices.Concat(answers...))
	}
	return err
}

// answer gives the answers of each of n pages, which is read once and let go after its last area.
// A page that cannot be read has one, with the error.
func (s *Selection) answer(p *graph.Predictor, n int, read func(i int) loadedPage) [][]Answer {
	each := s.singles
	pages := make([]struct {
		loadedPage
		once sync.Once
		cuts atomic.Int32
	}, n)
	regions := make([]string, n*each)
	predictions, errs := p.PredictEach(n*each, func(i int) (*data.Image, error) {
		page := &pages[i/each]
		page.once.Do(func() { page.loadedPage = read(i / each) })
		if page.err != nil {
			return nil, page.err
		}
		img, area := page.img, page.areas[i%each]
		if int(page.cuts.Add(1)) == each {
			page.img, page.areas = nil, nil
		}
		regions[i] = area.Name
		if area.Err != nil {
			return nil, area.Err
		}
		return area.cut(img), nil
	})
	answers := make([][]Answer, n)
	for i, prediction := range predictions {
		page := &pages[i/each]
		if page.err == nil || i%each == 0 {
			a := Answer{page.place, prediction, data.Blame(page.place.File, errs[i])}
			a.Region = regions[i]
			answers[i/each] = append(answers[i/each], a)
		}
	}
	return answers
}

// A loadedPage is a page that has been read, with its areas.
type loadedPage struct {
	place Place
	img   *data.Image
	areas []Area
	err   error

	boundary *region.Boundary
}

func (s *Selection) read(file string, stack *data.Stack, i int) loadedPage {
	page := loadedPage{place: placeOf(file, stack, i)}
	if page.img, page.err = stack.Page(i); page.err == nil {
		s.lay(&page, stack.Len())
	}
	return page
}

func (s *Selection) open(f data.File) (*data.Stack, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	return s.reader.Open(f.Path)
}
