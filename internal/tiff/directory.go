package tiff

import (
	"cmp"
	"math"
	"slices"

	"github.com/striate/striate/internal/raster"
)

const (
	tagSubfileType    = 254
	tagOldSubfileType = 255
	tagWidth          = 256
	tagHeight         = 257
	tagBits           = 258
	tagCompression    = 259
	tagPhotometric    = 262
	tagFillOrder      = 266
	tagDescription    = 270
	tagStripOffsets   = 273
	tagOrientation    = 274
	tagSamples        = 277
	tagRowsPerStrip   = 278
	tagStripBytes     = 279
	tagXResolution    = 282
	tagYResolution    = 283
	tagPlanar         = 284
	tagFaxOptions     = 292
	tagResolutionUnit = 296
	tagSoftware       = 305
	tagPredictor      = 317
	tagColourMap      = 320
	tagTileWidth      = 322
	tagTileHeight     = 323
	tagTileOffsets    = 324
	tagTileBytes      = 325
	tagExtraSamples   = 338
	tagSampleFormat   = 339
	tagJPEGTables     = 347
)

const noUnit = 1

// typeSizes gives the bytes to a value of each type of text or whole number.
var typeSizes = [...]uint64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// A directory holds the tags of one page.
type directory struct {
	file    *File
	entries []byte
	next    uint64
	err     error // the first failure to read a tag's values
}

func (f *File) directory(offset uint64) (*directory, error) {
	countSize, word := uint64(2), uint64(f.word)
	if word == 8 {
		countSize = 8
	}
	b, err := f.read(offset, countSize)
	if err != nil {
		return nil, err
	}
	n := min(f.uint(b), math.MaxUint16) * (4 + 2*word)
	d := &directory{file: f}
	if d.entries, err = f.read(offset+countSize, n); err != nil {
		return nil, err
	}
	if b, err := f.read(offset+countSize+n, word); err == nil { // Some writers leave out the last link.
		d.next = f.uint(b)
	}
	return d, nil
}

// field returns up to limit values of a tag as they are stored, and the size of each.
func (d *directory) field(tag, limit uint64) (values []byte, size int) {
	f := d.file
	for entry := range slices.Chunk(d.entries, 4+2*f.word) {
		kind := f.uint(entry[2:4])
		if f.uint(entry[:2]) != tag || kind >= uint64(len(typeSizes)) || typeSizes[kind] == 0 {
			continue
		}
		count, size, inline := f.uint(entry[4:4+f.word]), typeSizes[kind], entry[4+f.word:]
		if count > uint64(f.size) {
			d.err = cmp.Or(d.err, raster.ErrTruncated)
			break
		}
		if count*size <= uint64(f.word) {
			return inline[:min(count, limit)*size], int(size)
		}
		values, err := f.read(f.uint(inline), min(count, limit)*size)
		d.err = cmp.Or(d.err, err)
		return values, int(size)
	}
	return nil, 1
}

// bytes returns the start of a tag that holds text or raw bytes.
func (d *directory) bytes(tag uint64) []byte {
	values, _ := d.field(tag, 1<<16)
	return values
}

// numbers returns up to limit values of a tag.
func (d *directory) numbers(tag uint64, limit int) []uint64 {
	values, size := d.field(tag, uint64(limit))
	numbers := make([]uint64, len(values)/size)
	for i := range numbers {
		numbers[i] = d.file.uint(values[i*size:][:size])
	}
	return numbers
}

// number returns a tag's first value, or the default if it has none.
func (d *directory) number(tag uint64, otherwise int) int {
	if values := d.numbers(tag, 1); len(values) > 0 {
		return int(min(values[0], math.MaxInt32))
	}
	return otherwise
}
