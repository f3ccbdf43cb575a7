package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs/survey"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/parallel"
)

// eachBatch passes on the images that the operands name, in order. The operand - stands for the
// paths on standard input, one a line; each is answered without waiting for lines that have not yet come.
func (c *command) eachBatch(operands []string, work func([]data.File) error) error {
	send := func(files []data.File) error { return cmp.Or(work(files), c.stdout.Flush()) }
	dash := slices.Index(operands, "-")
	if dash < 0 {
		return send(data.Files(operands...))
	}
	if err := send(data.Files(operands[:dash]...)); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(c.stdin, 1<<16)
	for paths := []string(nil); ; {
		line, err := lines.ReadString('\n')
		if line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff"); line != "" {
			paths = append(paths, line)
		}
		if lines.Buffered() == 0 || len(paths) == 4096 {
			if err := send(withoutResults(data.Files(paths...))); err != nil {
				return err
			}
			paths = nil
		}
		if errors.Is(err, io.EOF) {
			return c.eachBatch(operands[dash+1:], work)
		} else if err != nil {
			return err
		}
	}
}

// withoutResults drops a batch that holds only our own results, as part of a stream may by chance.
func withoutResults(files []data.File) []data.File {
	if len(files) > 0 && files[0].Err == nil && output.IsResult(files[0].Path) {
		return nil
	}
	return files
}

// printFailure reports an image that gave no result, and lets the batch go on.
func (c *command) printFailure(at survey.Place, err error) error {
	err = data.Blame(at.File, err)
	c.fail(err)
	if !c.json {
		return nil
	}
	return c.print(survey.Row{Place: at, Err: err}, "")
}

// A picture is a page to read, or the reason why a path gave none.
type picture struct {
	survey.Place
	err error
}

// allPictures lists each page that the operands name, for a verb that needs them all at once.
func (c *command) allPictures(operands []string) (all []picture, err error) {
	err = c.eachBatch(operands, func(files []data.File) error {
		for _, f := range files {
			pages := c.reader.Pages(f.Path)
			for i := range pages {
				p := picture{survey.Place{File: f.Path}, f.Err}
				if pages > 1 {
					p.Page = i + 1
				}
				all = append(all, p)
			}
		}
		return nil
	})
	if len(all) == 0 {
		err = cmp.Or(err, fmt.Errorf("%s was given no images", c.flags.Name()))
	}
	return all, err
}

// readEach passes each picture to use, on all cores, and keeps any error in the picture.
// It opens a stack once for all its pages.
func (c *command) readEach(pictures []picture, use func(i int, img *data.Image) error) {
	parallel.For(len(pictures), func(first int) {
		if pictures[first].Page > 1 || pictures[first].err != nil {
			return
		}
		pages := 1
		for first+pages < len(pictures) && pictures[first+pages].Page > 1 {
			pages++
		}
		stack, errOpen := c.reader.Open(pictures[first].File)
		if errOpen == nil {
			defer stack.Close()
		}
		parallel.For(pages, func(page int) {
			var img *data.Image
			err := errOpen
			if err == nil {
				img, err = stack.Page(page)
			}
			if err == nil {
				err = use(first+page, img)
			}
			pictures[first+page].err = err
		})
	})
}
