package tiff

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/striate/striate/internal/raster"
)

// The values of the photometric tag.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	inks        = 5
	yCbCr       = 6
)

var colourNames = map[int]string{
	4: "mask", inks: "separated", yCbCr: "YCbCr", 8: "Lab", 9: "Lab", 10: "Lab",
	32803: "camera raw", 34892: "camera raw", 32844: "LogL", 32845: "LogLuv",
}

// A layout says how a page is stored: in blocks, which are strips or tiles.
type layout struct {
	raster.Raster // without its pixels

	bits, photometric, compression, predictor int

	planes                  int // 1, or Samples if each has blocks of its own
	blockWidth, blockHeight int
	across, down            int // blocks to a plane
	offsets, counts         []uint64
	reversed                bool // the bits of each byte are stored lowest first
	tables                  []byte
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("unsupported TIFF feature: "+format, args...)
}

func (d *directory) layout() (*layout, error) {
	l := &layout{}
	for _, step := range []func(*directory) error{l.readSamples, l.readColour, l.readCoding, l.readBlocks} {
		if err := step(d); err != nil || d.err != nil {
			return nil, cmp.Or(d.err, err)
		}
	}
	return l, nil
}

func (l *layout) readSamples(d *directory) error {
	l.Width, l.Height, l.Orientation = d.number(tagWidth, 0), d.number(tagHeight, 0), d.number(tagOrientation, 0)
	if err := raster.CheckSize(l.Width, l.Height, math.MaxInt64); err != nil {
		return err
	}
	l.Samples = d.number(tagSamples, 1)
	if l.Samples < 1 || l.Samples > 1024 {
		return unsupported("%d samples to a pixel", l.Samples)
	}
	depths := d.numbers(tagBits, l.Samples)
	if d.file.lsm {
		depths = d.lsmDepths(depths)
	}
	if depths = slices.Compact(depths); len(depths) > 1 {
		return unsupported("samples of different depths")
	}
	l.bits = int(min(append(depths, 1)[0], math.MaxUint16))
	l.Bits, l.BigEndian = max(l.bits, 8), d.file.order == binary.BigEndian
	wide := l.bits == 32 || l.bits == 64
	switch format := d.number(tagSampleFormat, 1); {
	case (format == 1 || format == 4) && (wide || l.bits >= 1 && l.bits <= 16):
		l.Kind = raster.Unsigned
	case format == 2 && (wide || l.bits == 8 || l.bits == 16):
		l.Kind = raster.Signed
	case format == 3 && wide:
		l.Kind = raster.Float
	default:
		names := map[int]string{1: "unsigned", 2: "signed", 3: "float", 5: "complex", 6: "complex"}
		return unsupported("%d-bit %s samples", l.bits, cmp.Or(names[format], "unknown"))
	}
	return nil
}

func (l *layout) readColour(d *directory) error {
	l.photometric, l.compression = d.number(tagPhotometric, blackIsZero), d.number(tagCompression, uncompressed)
	colours := 1
	switch p := l.photometric; {
	case p == whiteIsZero:
		l.Model = raster.Inverted
	case p == paletted && l.bits <= 8:
		l.Model = raster.Indexed
		if err := l.readPalette(d); err != nil {
			return err
		}
	case p == blackIsZero, p == paletted, p == rgb && l.Samples < 3:
		l.Model = raster.Grey // The palette of a deep image is only a way to display it.
	case p == rgb, p == yCbCr && l.compression == jpegCoded && l.Samples == 3:
		l.Model, colours = raster.RGB, 3
	case p == inks && l.Samples >= 4 && l.Kind == raster.Unsigned && l.bits == 8*l.Size():
		l.Model, colours = raster.CMYK, 4
	default:
		return unsupported("%s colour (photometric %d)", cmp.Or(colourNames[p], "unknown"), p)
	}
	const premultiplied, straight = 1, 2
	extras := d.numbers(tagExtraSamples, l.Samples-colours)
	if i := slices.IndexFunc(extras, func(e uint64) bool { return e == premultiplied || e == straight }); i >= 0 {
		l.Alpha, l.Premultiplied = l.Samples-len(extras)+i, extras[i] == premultiplied
	}
	return nil
}

func (l *layout) readPalette(d *directory) error {
	levels := d.numbers(tagColourMap, 3<<16)
	n := len(levels) / 3
	if n == 0 {
		return errors.New("damaged TIFF: the palette is missing")
	}
	shift := 8
	if slices.Max(levels) < 256 { // Old writers store 8-bit levels.
		shift = 0
	}
	for i := range min(n, 256) {
		red, green, blue := levels[i]>>shift, levels[n+i]>>shift, levels[2*n+i]>>shift
		l.Palette = append(l.Palette, color.NRGBA{uint8(red), uint8(green), uint8(blue), 255})
	}
	return nil
}

func (l *layout) readCoding(d *directory) error {
	l.reversed, l.tables = d.number(tagFillOrder, 1) == 2, d.bytes(tagJPEGTables)
	scheme := schemes[l.compression]
	l.predictor = 1
	if scheme.predicts {
		l.predictor = d.number(tagPredictor, 1)
	}
	switch fax := l.compression == fax3 || l.compression == fax4; {
	case scheme.ratio == 0:
		return unsupported("%s compression (%d)", cmp.Or(scheme.name, "unknown"), l.compression)
	case l.compression == fax3 && d.number(tagFaxOptions, 0)&1 != 0:
		return unsupported("two-dimensional Group 3 fax compression")
	case fax && l.bits*l.Samples != 1, l.compression == jpegCoded && (l.bits != 8 || l.Samples != 1 && l.Samples != 3):
		return unsupported("%s compression of %d samples of %d bits", scheme.name, l.Samples, l.bits)
	case l.predictor > 3, l.predictor > 1 && l.bits != 8*l.Size():
		return unsupported("predictor %d on %d-bit samples", l.predictor, l.bits)
	}
	return nil
}

func (l *layout) readBlocks(d *directory) error {
	l.planes = 1
	if d.number(tagPlanar, 1) == 2 {
		l.planes = l.Samples
	}
	l.blockWidth, l.blockHeight = l.Width, min(cmp.Or(d.number(tagRowsPerStrip, 0), l.Height), l.Height)
	if w := d.number(tagTileWidth, 0); w > 0 {
		l.blockWidth, l.blockHeight = w, d.number(tagTileHeight, 0)
		if l.blockHeight == 0 || l.blockWidth > l.Width+4096 || l.blockHeight > l.Height+4096 {
			return fmt.Errorf("damaged TIFF: tiles of %dx%d pixels", l.blockWidth, l.blockHeight)
		}
	}
	l.across, l.down = (l.Width-1)/l.blockWidth+1, (l.Height-1)/l.blockHeight+1
	n := int(min(float64(l.across)*float64(l.down)*float64(l.planes), math.MaxInt32))
	if l.offsets, l.counts = d.numbers(tagTileOffsets, n), d.numbers(tagTileBytes, n); len(l.offsets) == 0 {
		l.offsets, l.counts = d.numbers(tagStripOffsets, n), d.numbers(tagStripBytes, n)
	}
	if l.compression == uncompressed || len(l.counts) == 0 || d.file.lsm {
		// A block is read only as far as is needed, and these counts are often wrong.
		l.counts = slices.Repeat([]uint64{uint64(d.file.size)}, len(l.offsets))
	}
	if len(l.offsets) < n || len(l.counts) < n {
		return fmt.Errorf("damaged TIFF: %dx%d pixels need %d strips or tiles, and it has %d",
			l.Width, l.Height, n, min(len(l.offsets), len(l.counts)))
	}
	return nil
}

// rowBytes is the stored size of one row of a block.
func (l *layout) rowBytes() int { return (l.blockWidth*(l.Samples/l.planes)*l.bits + 7) / 8 }

// storedBytes is the size of the page's rows before compression.
func (l *layout) storedBytes() float64 {
	return float64(l.rowBytes()) * float64(l.across) * float64(l.Height) * float64(l.planes)
}
