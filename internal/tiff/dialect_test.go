package tiff

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/striate/striate/internal/raster"
)

// assemble makes a little-endian file in which body starts at byte 8. Unless its
// entries say otherwise, page i is one grey pixel, and that is byte i of the body.
func assemble(body string, pages ...[]entry) []byte {
	b, link := []byte("II*\x00\x00\x00\x00\x00"+body), 4
	for i, entries := range pages {
		// The first entry with a tag is the one that counts.
		entries = append(slices.Clip(entries), long(tagWidth, 1), long(tagHeight, 1), short(tagBits, 8))
		entries = append(entries, long(tagStripOffsets, 8+i))
		directory := le.AppendUint16(nil, uint16(len(entries)))
		for _, e := range entries {
			count := len(e.value) / int(typeSizes[e.kind])
			if e.tag == tagSTKPlanes {
				count /= 3
			}
			directory = le.AppendUint32(le.AppendUint16(le.AppendUint16(directory, e.tag), e.kind), uint32(count))
			if len(e.value) > 4 {
				directory, b = le.AppendUint32(directory, uint32(len(b))), append(b, e.value...)
			} else {
				directory = append(append(directory, e.value...), make([]byte, 4-len(e.value))...)
			}
		}
		le.PutUint32(b[link:], uint32(len(b)))
		b = append(b, directory...)
		link, b = len(b), append(b, 0, 0, 0, 0)
	}
	return b
}

func longs(values ...int) (b []byte) {
	for _, v := range values {
		b = le.AppendUint32(b, uint32(v))
	}
	return b
}

// four makes the pages a to d, of which the first has the entries.
func four(first ...entry) []byte { return assemble("abcd", first, nil, nil, nil) }

func described(s string) entry { return text(tagDescription, s) }

func ome(root, pixels, inside string) entry {
	const frame = `<?xml version="1.0"?><OME %s><Image><Pixels SizeT="1" %s>%s</Pixels></Image></OME>`
	return described(fmt.Sprintf(frame, root, pixels, inside))
}

// lsm describes slices of 2 by 3 microns, with the names of the channels at byte names.
func lsm(slices, names int) entry {
	info := make([]byte, 112)
	le.PutUint32(info[16:], uint32(slices))
	le.PutUint64(info[40:], math.Float64bits(2e-6))
	le.PutUint64(info[48:], math.Float64bits(3e-6))
	le.PutUint32(info[108:], uint32(names))
	return entry{tagLSM, 1, info}
}

func labelled(labels ...string) []entry {
	data, lengths := append([]byte("JIJIlbal"), longs(len(labels))...), longs(12)
	for _, label := range labels {
		for _, unit := range utf16.Encode([]rune(label)) {
			data = le.AppendUint16(data, unit)
		}
		lengths = append(lengths, longs(2*len(label))...)
	}
	return []entry{{tagImageJData, 1, data}, {tagImageJLengths, typeLong, lengths}}
}

type dialectCase struct {
	name string
	file []byte
	want string // as summary gives it
}

func dialects() []dialectCase {
	const hyperstack = "ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n"
	const square, channels = `SizeC="2" SizeZ="2" `, `<Channel Name="DAPI"/><Channel Name="GFP"/>`
	resolution := func(x, y float64, others ...entry) []entry {
		return append(others, rational(tagXResolution, x), rational(tagYResolution, y))
	}
	twoFiles := `<TiffData FirstC="0" IFD="0" PlaneCount="2"><UUID FileName="b.tif">urn:1</UUID></TiffData>
		<TiffData FirstC="1" IFD="0" PlaneCount="2"><UUID FileName="a.tif">urn:2</UUID></TiffData>`
	tiled := []entry{long(tagTileWidth, 1), long(tagTileHeight, 1)}
	lsmNames := string(longs(36, 2, 2, 0, 20, 4)) + "Ch1\x00" + string(longs(4)) + "Ch2\x00"
	lsmPage := []entry{short(tagSamples, 4), short(tagPhotometric, rgb), short(tagExtraSamples, 2)}
	return []dialectCase{
		{"ImageJ", four(described(hyperstack)), "a c1 z1, b c2 z1, c c1 z2, d c2 z2"},
		{"ImageJ by slices", four(described(hyperstack + "order=zct\n")), "a c1 z1, b c1 z2, c c2 z1, d c2 z2"},
		{
			"ImageJ's labels", four(append(labelled("x", "y", "x", "y"), described(hyperstack))...),
			"a c1x z1, b c2y z1, c c1x z2, d c2y z2",
		},
		{
			"labels of slices", four(append(labelled("1", "2", "3", "4"), described(hyperstack))...),
			"a c1 z1, b c2 z1, c c1 z2, d c2 z2",
		},
		{"an inverting LUT", assemble("a", []entry{described("ImageJ=1"), short(tagPhotometric, whiteIsZero)}), "a"},
		{
			"a palette", assemble("a", []entry{
				described("ImageJ=1"), short(tagPhotometric, paletted), {tagColourMap, typeShort, make([]byte, 1536)},
			}), "a",
		},
		{"ImageJ's unit", assemble("a", resolution(2, 1, described(`ImageJ=1`+"\n"+`unit=\u00B5m`))), "a 0.5x1µm"},
		{"a kymograph", assemble("a", resolution(2, 1, described("ImageJ=1\nunit=um\nyunit=sec"))), "a"},
		{"centimetres", assemble("a", resolution(1e4, 2e4, short(tagResolutionUnit, 3))), "a 1x0.5µm"},
		{"a shape alone", assemble("a", resolution(1, 2, short(tagResolutionUnit, noUnit))), "a 1x0.5"},
		{"a screen's resolution", assemble("a", resolution(72, 72)), "a"},
		{
			"OME", four(ome("", square+`DimensionOrder="XYZTC"`, channels+"<TiffData/>")),
			"a c1DAPI z1, b c1DAPI z2, c c2GFP z1, d c2GFP z2",
		},
		{
			"OME's size",
			assemble("a", []entry{ome("", `PhysicalSizeX="20" PhysicalSizeXUnit="nm" PhysicalSizeY="1"`, "")}),
			"a 0.02x1µm",
		},
		{
			"Micro-Manager", four(ome("", square+`DimensionOrder="XYCZT"`, `<TiffData IFD="0" FirstC="1" FirstZ="1"/>
				<TiffData IFD="1" FirstC="1"/><TiffData IFD="2" PlaneCount="1"/><TiffData IFD="3" FirstZ="1"/>`),
				described(hyperstack)),
			"a c2 z2, b c2 z1, c c1 z1, d c1 z2",
		},
		{
			"OME kept elsewhere", four(described("<OME><BinaryOnly/></OME>"), described(hyperstack)),
			"a c1 z1, b c2 z1, c c1 z2, d c2 z2",
		},
		{
			"an OME set by name", assemble("ab", []entry{ome("", square+`DimensionOrder="XYZCT"`, twoFiles)}, nil),
			"a c2 z1, b c2 z2",
		},
		{
			"an OME set by ID",
			assemble("ab", []entry{ome(`UUID="urn:1"`, square+`DimensionOrder="XYZCT"`, twoFiles)}, nil),
			"a c1 z1, b c1 z2",
		},
		{
			"tifffile", assemble("abcd", []entry{
				described(`{"shape": [2, 1, 2], "axes": "TYX", "truncated": true}`), long(tagWidth, 2),
			}),
			"a t1, c t2",
		},
		{
			"MetaMorph",
			assemble("ab", []entry{{tagSTKPlanes, typeRational, longs(1, 2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0)}}),
			"a z1, b z2",
		},
		{
			"LSM of four channels", assemble("aaaeeeeei", append(lsmPage, lsm(2, 0)),
				[]entry{long(tagSubfileType, 1)}, append(lsmPage, long(tagStripOffsets, 13))),
			"b z1 2x3µm, f z2 2x3µm",
		},
		{
			"LSM of two channels", assemble("ac\x08\x00\x08\x00"+lsmNames,
				[]entry{lsm(1, 14), short(tagSamples, 2), {tagBits, typeShort, longs(10)}}),
			"b 2x3µm, Ch1, Ch2",
		},
		{
			"a slide", assemble("abcd", []entry{
				described("Aperio Image Library|MPP = 0.25|Left = 1"),
				long(tagWidth, 2), long(tagTileWidth, 2), long(tagTileHeight, 1),
			}, []entry{long(tagWidth, 2)}, tiled),
			"a 0.25x0.25µm",
		},
	}
}

// summary gives the first pixel, position and pixel size of each page, and then the names of the samples.
func summary(t *testing.T, f *File) string {
	var all []string
	for i := range f.Len() {
		page, err := f.Page(i, 100)
		if err != nil {
			t.Fatal(err)
		}
		planes, _ := page.Flatten(0)
		p, size := f.Position(i), page.PixelSize
		s := fmt.Sprintf("%c c%d%s z%d t%d %gx%g%s",
			planes.Pix[0], p.Channel, p.ChannelName, p.Z, p.Time, size.X, size.Y, size.Unit)
		all = append(all, strings.NewReplacer(" c0", "", " z0", "", " t0", "", " 0x0", "").Replace(s))
	}
	return strings.Join(append(all, f.SampleNames()...), ", ")
}

func TestDialects(t *testing.T) {
	for _, c := range dialects() {
		t.Run(c.name, func(t *testing.T) {
			f, err := open(c.file)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(t, f); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDialectsRefusedByName(t *testing.T) {
	big := assemble("a", []entry{lsm(1, 0)})
	if _, err := Open(bytes.NewReader(big), 1<<32, ""); !strings.Contains(fmt.Sprint(err), "LSM file past 4 GB") {
		t.Errorf("a large LSM gave %v", err)
	}
	stk := assemble("ab", []entry{{tagSTKPlanes, typeRational, make([]byte, 48)}, short(tagCompression, lzwCoded)})
	if _, err := open(stk); !strings.Contains(fmt.Sprint(err), "2 compressed planes") {
		t.Errorf("a compressed STK gave %v", err)
	}
}

func TestStoredValuesAndInvalidPixels(t *testing.T) {
	const fei = "[Scan]\r\nPixelWidth=1e-009\r\nPixelHeight=1e-009\r\n[Image]\r\nResolutionX=1\r\nResolutionY=2\r\n"
	column := func(n int, others ...entry) []entry { return append(others, long(tagHeight, n)) }
	for want, file := range map[string][]byte{
		"[4095 1]":  assemble("\xff\xf0\x00\x10", column(2, short(tagBits, 12))),
		"[1 2 NaN]": assemble("\x01\x02\x03", column(3, text(tagFEIHelios, fei))),
		"[-1 NaN]": assemble("\xff\xff\xf1\xd8",
			column(2, short(tagBits, 16), short(tagSampleFormat, 2), text(tagNoData, "-9999"))),
		"[NaN 1 NaN]": assemble(string(longs(0x3dcccccd, 0x3f800000, 0x7f800000)),
			column(3, short(tagBits, 32), short(tagSampleFormat, 3), text(tagNoData, "0.1"))),
		"[1 2 3 4 5 6 NaN NaN]": assemble("\x01\x02\x03\x04\x05\x06\x00\xf3",
			column(8, text(tagZeissSEM, "0\r\n0\r\n0\r\n1e-9\r\n0"))),
	} {
		page, err := firstPage(file)
		if err != nil {
			t.Fatal(err)
		}
		p, _ := page.Flatten(0)
		got := make([]float32, p.Height)
		for y := range got {
			p.Row(got[y:y+1], 0, y, 0)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestWriteFloatKeepsTheCalibration(t *testing.T) {
	for _, size := range []raster.PixelSize{{}, {X: 0.0116, Y: 250, Unit: raster.Micron}, {X: 1, Y: 2}} {
		var b bytes.Buffer
		row := func(dst []float32, y int) { dst[0] = float32(y) - 0.25 }
		if err := WriteFloat(&b, 1, 2, size, "maker", row); err != nil {
			t.Fatal(err)
		}
		page, err := firstPage(b.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		if page.PixelSize != size || math.Float32frombits(le.Uint32(page.Pix[4:])) != 0.75 {
			t.Errorf("wrote %v, and read %v with %v", size, page.PixelSize, page.Pix)
		}
	}
}

func TestADamagedByteGivesPagesOrAnError(t *testing.T) {
	for _, c := range dialects() {
		for i, old := range c.file {
			for _, c.file[i] = range []byte{0, 0xff, '9', old ^ 1} {
				readEnds(t, c.file)
			}
			c.file[i] = old
		}
	}
}
