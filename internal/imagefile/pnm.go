package imagefile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/striate/striate/internal/raster"
)

const pnmSpace = " \t\r\n\v\f"

// isPNM looks past the two-letter signature, with which a text may also start.
func isPNM(head []byte) bool {
	if len(head) < 3 || head[0] != 'P' || head[1] < '1' || head[1] > '6' {
		return false
	}
	numbers, _, _ := strings.Cut(string(head[2:]), "#")
	fields := strings.Fields(numbers)
	spaced := strings.IndexByte(pnmSpace+"#", head[2]) >= 0
	return spaced && (len(fields) == 0 || strings.Trim(fields[0], "0123456789") == "")
}

// decodePNM reads PBM, PGM and PPM, as text or binary. The decoder in imaging
// will not do: it drops leading pixels whose values are those of white space.
func decodePNM(s *source) (*raster.Raster, error) {
	kind := s.bytes(1, 1)[0] - '1'
	text, bitmap := kind < 3, kind%3 == 0
	in := &pnmReader{Reader: s.from(2)}
	r := &raster.Raster{Width: in.number(9), Height: in.number(9), Samples: 1, Type: raster.Uint8, BigEndian: true}
	top, density := 1, 8.0
	if bitmap {
		r.Model = raster.Inverted
	} else {
		top, density = in.number(9), 1
	}
	if in.err != nil {
		return nil, in.err
	}
	if top < 1 || top > math.MaxUint16 {
		return nil, fmt.Errorf("a maximum level of %d", top)
	}
	if kind%3 == 2 {
		r.Model, r.Samples = raster.RGB, 3
	}
	if top > 255 {
		r.Type = raster.Uint16
	}
	if err := s.admit(r.Width, r.Height, density/float64(r.Samples*r.Size())); err != nil {
		return nil, err
	}
	r.Stride = r.Width * r.Samples * r.Size()
	r.Pix = make([]byte, r.Stride*r.Height)
	switch {
	case text:
		in.readText(r, bitmap)
	case bitmap:
		in.readBits(r)
	default:
		_, in.err = io.ReadFull(in, r.Pix)
	}
	if top < 255 {
		for i, v := range r.Pix {
			r.Pix[i] = uint8(min(math.RoundToEven(float64(v)/float64(top)*255), 255))
		}
	}
	return r, in.err
}

type pnmReader struct {
	*bufio.Reader
	err error // the first one
}

func (in *pnmReader) readText(r *raster.Raster, bitmap bool) {
	digits := 9
	if bitmap {
		digits = 1 // Bits need no space between them.
	}
	for i := 0; i < len(r.Pix) && in.err == nil; i += r.Size() {
		if v := in.number(digits); r.Size() == 2 {
			binary.BigEndian.PutUint16(r.Pix[i:], uint16(min(v, math.MaxUint16)))
		} else {
			r.Pix[i] = uint8(min(v, 255))
		}
	}
}

func (in *pnmReader) readBits(r *raster.Raster) {
	row := make([]byte, (r.Width+7)/8)
	for y := 0; y < r.Height && in.err == nil; y++ {
		_, in.err = io.ReadFull(in, row)
		for x := range r.Width {
			r.Pix[y*r.Stride+x] = uint8(raster.Unpack(row, x, 1))
		}
	}
}

// number reads up to the given number of digits and the one space after them,
// passing over any space and comments before.
func (in *pnmReader) number(digits int) (v int) {
	comment := false
	for n := 0; n < digits && in.err == nil; {
		c, err := in.ReadByte()
		switch {
		case err != nil && n == 0:
			in.err = err
		case err != nil:
			return v
		case c == '#' || comment && c != '\n' && c != '\r':
			comment = true
		case c >= '0' && c <= '9':
			v, n = 10*v+int(c-'0'), n+1
		case strings.IndexByte(pnmSpace, c) < 0:
			in.err = errors.New("text where a number should be")
		case n > 0:
			return v
		default:
			comment = false
		}
	}
	return v
}
