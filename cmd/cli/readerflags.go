package cli

import (
	"errors"
	"strconv"

	"github.com/striate/striate/data"
)

// readerFlags declares the flags that say how images are read.
func (c *command) readerFlags() *data.Reader {
	r := &c.reader
	c.flags.Func("channel", "read only this `channel`: red, green, blue, or a number from 1", func(s string) (err error) {
		if r.Channel = map[string]int{"red": 1, "green": 2, "blue": 3}[s]; r.Channel == 0 {
			if r.Channel, err = strconv.Atoi(s); err != nil || r.Channel < 1 {
				return errors.New("choose from red, green, blue, or a number from 1")
			}
		}
		return nil
	})
	c.flags.Func("max-megapixels", "refuse images larger than `N` megapixels (default 256)", func(s string) error {
		n, err := within(s, 1e-6, 1e6)
		r.MaxPixels = int64(n * 1e6)
		return err
	})
	return r
}
