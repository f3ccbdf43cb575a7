package tiff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/striate/striate/internal/raster"
)

// readImageJ takes a stack's layout and unit from the description that ImageJ's FileSaver writes.
func (f *File) readImageJ(first *directory, text string) {
	if text == "" {
		return
	}
	// Past 4 GB, ImageJ writes one directory and then the planes end to end.
	// Other programs keep the description when they save a single plane.
	images := whole(setting(text, "images"))
	if n, _ := f.planesUnder(first, images); len(f.runs) == 1 {
		if room, _ := f.planesUnder(first, 3); room == 3 { // for two whole planes
			f.runs[0].pages = n
		}
	}
	lengths := map[rune]int{
		'C': whole(setting(text, "channels")), 'Z': whole(setting(text, "slices")), 'T': whole(setting(text, "frames")),
	}
	if lengths['C'] == first.number(tagSamples, 1) && f.Len() == max(lengths['Z'], 1)*max(lengths['T'], 1) {
		f.channels, lengths['C'] = lengths['C'] > 1, 1
	}
	order := strings.ToUpper(setting(text, "order"))
	if len(order) != 3 {
		order = "CZT"
	}
	if f.Len() > 1 && lengths['C'] <= f.Len() {
		axes := raster.Ordered(order, lengths)
		f.position = named(axes, channelLabels(axes, first.imageJLabels()))
	}
	xUnit := imageJUnitName(setting(text, "unit"))
	yUnit := cmp.Or(imageJUnitName(setting(text, "yunit")), xUnit)
	spacing, interval := decimal(setting(text, "spacing")), decimal(setting(text, "finterval"))
	zUnit, timeUnit := imageJUnitName(setting(text, "zunit")), imageJUnitName(setting(text, "tunit"))
	f.steps = raster.NewSteps(spacing, cmp.Or(zUnit, xUnit), interval, cmp.Or(timeUnit, "s"))
	x, y := 1/first.ratio(tagXResolution), 1/first.ratio(tagYResolution)
	switch across, down := raster.Microns(xUnit), raster.Microns(yUnit); {
	case across > 0 && down > 0:
		f.everyPage(raster.NewPixelSize(x*across, y*down, raster.Micron))
	case xUnit != yUnit: // as in a kymograph, whose rows are times
		f.sizeless = true
	case xUnit != "":
		f.everyPage(raster.NewPixelSize(x, y, xUnit))
	}
}

// imageJUnitName undoes ImageJ's escapes, as in \u00B5m. It is "" for pixels.
func imageJUnitName(unit string) string {
	unit = strings.ReplaceAll(unit, "\xb5", "µ") // Old versions wrote Latin-1.
	plain, _ := strconv.Unquote(`"` + unit + `"`)
	if unit = cmp.Or(plain, unit); unit == "pixel" || unit == "pixels" {
		return ""
	}
	return unit
}

// imageJLabels returns the label of each page. One tag holds a header and then blocks, and another
// their lengths. The header is a mark, and then each kind of block with how many there are of it.
func (d *directory) imageJLabels() (labels []string) {
	const labelKind = 0x6c61626c // "labl"
	lengths := d.numbers(tagImageJLengths, 1<<16)
	data, _ := d.field(tagImageJData, maxText)
	var blocks [][]byte
	for _, n := range lengths {
		if n > uint64(len(data)) {
			break
		}
		blocks, data = append(blocks, data[:n]), data[n:]
	}
	if len(blocks) == 0 || len(blocks[0])%8 != 4 {
		return nil
	}
	header, blocks := blocks[0][4:], blocks[1:]
	for entry := range slices.Chunk(header, 8) {
		n := min(d.file.uint(entry[4:]), uint64(len(blocks)))
		for i := 0; d.file.uint(entry[:4]) == labelKind && i < int(n); i++ {
			units := make([]uint16, len(blocks[i])/2)
			for k := range units {
				units[k] = d.file.order.Uint16(blocks[i][2*k:])
			}
			label, _, _ := strings.Cut(string(utf16.Decode(units)), "\n")
			labels = append(labels, label)
		}
		blocks = blocks[n:]
	}
	return labels
}

// channelLabels returns the label of each channel, provided that all the pages of each have the same.
func channelLabels(axes raster.Axes, labels []string) (names []string) {
	for i, label := range labels {
		switch c := axes.Position(i).Channel; {
		case c == len(names)+1:
			names = append(names, label)
		case c == 0 || c > len(names) || names[c-1] != label:
			return nil
		}
	}
	return names
}
