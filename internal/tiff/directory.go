package tiff

import (
	"cmp"
	"math"
	"slices"
	"strings"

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

	// Private tags.
	tagSTKPlanes     = 33629
	tagZeissSEM      = 34118
	tagLSM           = 34412
	tagFEISFEG       = 34680
	tagFEIHelios     = 34682
	tagNoData        = 42113 // GDAL's
	tagImageJLengths = 50838
	tagImageJData    = 50839
	tagHamamatsu     = 65420
)

// maxText is the most bytes that are read of a description.
const maxText = 1 << 26

const noUnit = 1

// typeSizes gives the bytes to a value of each type of text, whole number or fraction.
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

// find returns the entries that have a tag. There may be two descriptions.
func (d *directory) find(tag uint64) (found [][]byte) {
	f := d.file
	for entry := range slices.Chunk(d.entries, 4+2*f.word) {
		if f.uint(entry[:2]) != tag {
			continue
		}
		if kind := f.uint(entry[2:4]); kind < uint64(len(typeSizes)) && typeSizes[kind] > 0 {
			found = append(found, entry)
		}
	}
	return found[:min(len(found), 2)]
}

func (d *directory) has(tag uint64) bool { return d.find(tag) != nil }

// count is the number of values that a tag has.
func (d *directory) count(tag uint64) int {
	if found := d.find(tag); found != nil {
		return int(min(d.file.uint(found[0][4:4+d.file.word]), math.MaxInt32))
	}
	return 0
}

// field returns up to limit values of a tag as they are stored, and the size of each.
func (d *directory) field(tag, limit uint64) (values []byte, size int) {
	if found := d.find(tag); found != nil {
		return d.values(found[0], limit)
	}
	return nil, 1
}

func (d *directory) values(entry []byte, limit uint64) ([]byte, int) {
	f := d.file
	count, size, inline := f.uint(entry[4:4+f.word]), typeSizes[f.uint(entry[2:4])], entry[4+f.word:]
	if count > uint64(f.size) {
		d.err = cmp.Or(d.err, raster.ErrTruncated)
		return nil, 1
	}
	if count*size <= uint64(f.word) {
		return inline[:min(count, limit)*size], int(size)
	}
	values, err := f.read(f.uint(inline), min(count, limit)*size)
	d.err = cmp.Or(d.err, err)
	return values, int(size)
}

// texts returns the text of each entry that has a tag.
func (d *directory) texts(tag uint64) (texts []string) {
	for _, entry := range d.find(tag) {
		b, _ := d.values(entry, maxText)
		texts = append(texts, strings.TrimRight(string(b), "\x00"))
	}
	return texts
}

// text returns the start of a tag's text.
func (d *directory) text(tag uint64) string { return strings.TrimRight(string(d.bytes(tag)), "\x00") }

// ratio returns a tag's first value, which may be a fraction. It is 0 if there is none.
func (d *directory) ratio(tag uint64) float64 {
	b, size := d.field(tag, 1)
	if size != 8 || len(b) < 8 {
		return float64(d.number(tag, 0))
	}
	return float64(d.file.uint(b[:4])) / float64(d.file.uint(b[4:]))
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
