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
)

// eachBatch passes on the images that the operands name, in order, some at a
// time. The operand - stands for the paths on standard input, one a line; each
// is answered without waiting for lines that have not yet come.
func (c *command) eachBatch(operands []string, work func([]data.File) error) error {
	const most = 512
	send := func(paths []string) error {
		c.named = map[string]bool{}
		for _, path := range paths {
			c.named[path] = true
		}
		for files := range slices.Chunk(data.Files(paths...), most) {
			if err := cmp.Or(work(files), c.stdout.Flush()); err != nil {
				return err
			}
		}
		return nil
	}
	dash := slices.Index(operands, "-")
	if dash < 0 {
		return send(operands)
	}
	if err := send(operands[:dash]); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(c.stdin, 1<<16)
	for paths := []string(nil); ; {
		line, err := lines.ReadString('\n')
		if line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff"); line != "" {
			paths = append(paths, line)
		}
		if lines.Buffered() == 0 || len(paths) == most {
			if err := send(paths); err != nil {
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

// A picture is a page to read, or the reason why a path gave none.
type picture struct {
	page
	err error
}

// allPictures lists each page that the operands name, for a verb that needs them all at once.
func (c *command) allPictures(operands []string) (all []picture, err error) {
	err = c.eachBatch(operands, func(files []data.File) error {
		for _, f := range files {
			n := c.reader.Pages(f.Path)
			for i := range n {
				all = append(all, picture{page{f.Path, min(n-1, 1) * (i + 1)}, f.Err})
			}
		}
		return nil
	})
	if len(all) == 0 {
		err = cmp.Or(err, fmt.Errorf("%s was given no images", c.flags.Name()))
	}
	return all, err
}

func (c *command) read(p picture) (*data.Image, error) {
	if p.err != nil {
		return nil, p.err
	}
	return c.reader.ReadPage(p.File, max(p.Number-1, 0))
}
