package tiff

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/kovidgoyal/imaging/jpeg"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/striate/striate/internal/raster"
)

// The values of the compression tag.
const (
	uncompressed = 1
	fax3         = 3
	fax4         = 4
	lzwCoded     = 5
	jpegCoded    = 7
	deflated     = 8
	packBits     = 32773
	oldDeflated  = 32946
	zstandard    = 50000
)

var schemes = map[int]struct {
	name     string
	ratio    float64 // the most bytes that one can expand to; 0 if unsupported
	predicts bool    // whether the predictor tag applies
}{
	uncompressed: {"no", 1, false},
	fax3:         {"Group 3 fax", 1 << 8, false},
	fax4:         {"Group 4 fax", 1 << 16, false},
	lzwCoded:     {"LZW", 2731, true},
	jpegCoded:    {"JPEG", 1536, false},
	deflated:     {"deflate", 1032, true},
	oldDeflated:  {"deflate", 1032, true},
	packBits:     {"PackBits", 64, false},
	zstandard:    {"Zstandard", 1 << 15, true},
	2:            {name: "modified Huffman"},
	6:            {name: "old-style JPEG"},
	33003:        {name: "JPEG 2000"},
	33005:        {name: "JPEG 2000"},
	34712:        {name: "JPEG 2000"},
	34887:        {name: "LERC"},
	34925:        {name: "LZMA"},
	50001:        {name: "WebP"},
	50002:        {name: "JPEG XL"},
}

// A blockReader decodes the blocks of a page, reusing its buffers.
type blockReader struct {
	*layout
	file       *File
	row, spare []byte // a row as stored, and with whole bytes to a sample
	stored     *bufio.Reader
	zlib       io.ReadCloser
	zstd       *zstd.Decoder
}

func newBlockReader(f *File, l *layout) *blockReader {
	return &blockReader{
		layout: l, file: f,
		row:    make([]byte, l.rowBytes()),
		spare:  make([]byte, l.blockWidth*l.Samples/l.planes*l.Size()),
		stored: bufio.NewReaderSize(nil, min(l.rowBytes()*l.blockHeight, 1<<16)),
	}
}

// open returns the decompressed bytes of a block that has height rows.
func (r *blockReader) open(offset, count uint64, height int) (_ io.Reader, err error) {
	if offset > uint64(r.file.size) {
		return nil, raster.ErrTruncated
	}
	var src io.Reader = io.NewSectionReader(r.file.r, int64(offset), int64(min(count, math.MaxInt64)))
	if r.reversed {
		src = bitReverser{src}
	}
	r.stored.Reset(src)
	switch r.compression {
	case lzwCoded:
		return lzw.NewReader(r.stored, lzw.MSB, 8), nil
	case deflated, oldDeflated:
		if r.zlib == nil {
			r.zlib, err = zlib.NewReader(r.stored)
			return r.zlib, err
		}
		return r.zlib, r.zlib.(zlib.Resetter).Reset(r.stored, nil)
	case zstandard:
		if r.zstd == nil {
			r.zstd, err = zstd.NewReader(r.stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27))
			return r.zstd, err
		}
		return r.zstd, r.zstd.Reset(r.stored)
	case packBits:
		return &runReader{src: r.stored}, nil
	case fax3, fax4:
		group := map[int]ccitt.SubFormat{fax3: ccitt.Group3, fax4: ccitt.Group4}[r.compression]
		return ccitt.NewReader(r.stored, ccitt.MSB, group, r.blockWidth, height, &ccitt.Options{Invert: true}), nil
	case jpegCoded:
		return r.openJPEG(height)
	}
	return r.stored, nil
}

// verify checks the sum that follows a deflated block's last row.
func (r *blockReader) verify() error {
	if r.zlib != nil {
		if _, err := r.zlib.Read(r.row); errors.Is(err, zlib.ErrChecksum) {
			return err
		}
	}
	return nil
}

func (r *blockReader) close() {
	if r.zstd != nil {
		r.zstd.Close()
	}
}

// openJPEG decodes a block, which shares its tables with the others and leaves
// its colour space to the TIFF tags.
func (r *blockReader) openJPEG(height int) (io.Reader, error) {
	const start, end = "\xff\xd8", "\xff\xd9"
	const plainRGB = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
	block, err := io.ReadAll(r.stored)
	if err != nil {
		return nil, err
	}
	head := []byte(start)
	if r.photometric == rgb {
		head = append(head, plainRGB...)
	}
	tables := bytes.TrimSuffix(bytes.TrimPrefix(r.tables, []byte(start)), []byte(end))
	block = slices.Concat(head, tables, bytes.TrimPrefix(block, []byte(start)))
	c, err := jpeg.DecodeConfig(bytes.NewReader(block))
	if err != nil {
		return nil, err
	}
	if c.Width != r.blockWidth || c.Height < height || c.Height > r.blockHeight+16 {
		return nil, fmt.Errorf("a JPEG of %dx%d pixels in a block of %dx%d", c.Width, c.Height, r.blockWidth, height)
	}
	m, err := jpeg.Decode(bytes.NewReader(block))
	if err != nil {
		return nil, err
	}
	p, err := raster.From(m).Flatten(0)
	n, step := p.Width*p.Height, r.Samples/r.planes
	pix := make([]byte, n*step)
	for s := range step {
		for i, v := range p.Pix[s%max(p.Channels, 1)*n:][:n] {
			pix[i*step+s] = v
		}
	}
	return bytes.NewReader(pix), err
}

type bitReverser struct{ io.Reader }

func (r bitReverser) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// A runReader expands PackBits.
type runReader struct {
	src     *bufio.Reader
	pending []byte
	run     [128]byte
}

func (r *runReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		code, err := r.src.ReadByte()
		switch {
		case err != nil:
		case code < 128:
			r.pending = r.run[:code+1]
			_, err = io.ReadFull(r.src, r.pending)
		case code > 128:
			r.pending = r.run[:257-int(code)]
			code, err = r.src.ReadByte()
			for i := range r.pending {
				r.pending[i] = code
			}
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
