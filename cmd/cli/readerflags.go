package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
)

// readerFlags declares the flags that say how images are read.
func (c *command) readerFlags() *data.Reader {
	r := &c.reader
	const channelHelp = "read only this `channel`: a number from 1, its name in the file, or red, green or blue"
	c.flags.Func("channel", channelHelp, func(s string) error {
		n, err := strconv.Atoi(s)
		switch s = strings.TrimSpace(s); {
		case s == "" || err == nil && n < 1:
			return errors.New("choose from red, green, blue, a channel's name, or a number from 1")
		case err == nil:
			r.Channel, r.ChannelName = n, ""
		default: // A colour is a number only if no channel has that name.
			r.Channel, r.ChannelName = map[string]int{"red": 1, "green": 2, "blue": 3}[strings.ToLower(s)], s
		}
		return nil
	})
	const sizeHelp = "a pixel's `size`, in place of the file's: 0.65, or width and height, as in 0.5x1 or 20x25nm " +
		"(microns by default)"
	c.flags.Func("pixel-size", sizeHelp, func(s string) (err error) {
		r.PixelSize, err = data.ParsePixelSize(s)
		return err
	})
	c.flags.Func("max-megapixels", "refuse images larger than `N` megapixels (default 256)", func(s string) error {
		n, err := within(s, 1e-6, 1e6)
		r.MaxPixels = int64(n * 1e6)
		return err
	})
	return r
}
