package tiff

import (
	"errors"
	"math"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// readLSM reads Zeiss's CZ_LSMINFO. A page holds all the channels, and z changes fastest.
func (f *File) readLSM(first *directory) error {
	if f.size > math.MaxUint32 { // Its offsets wrap round.
		return errors.New("unsupported format: a Zeiss LSM file past 4 GB: convert it to OME-TIFF")
	}
	f.lsm, f.measured, f.channels = true, true, true
	// The offsets of its fields.
	const depth, time, voxelX, voxelY, voxelZ, scanType, channelColours, end = 16, 24, 40, 48, 56, 88, 108, 112
	info := first.bytes(tagLSM)
	if len(info) < end {
		return nil
	}
	long := func(at int) int { return int(int32(le.Uint32(info[at:]))) }
	metres := func(at int) float64 { return math.Float64frombits(le.Uint64(info[at:])) }
	lengths := map[rune]int{'Z': long(depth), 'T': long(time)}
	switch le.Uint16(info[scanType:]) {
	case 0, 3, 6, 7: // x-y planes
		f.everyPage(raster.NewPixelSize(metres(voxelX), metres(voxelY), "m"))
	case 1, 4: // x-z planes
		f.everyPage(raster.NewPixelSize(metres(voxelX), metres(voxelZ), "m"))
		lengths['Z'] = 1
	default: // lines and points
		return nil
	}
	f.position = raster.Ordered("ZT", lengths).Position
	f.sampleNames = f.lsmNames(uint64(le.Uint32(info[channelColours:])))
	return nil
}

// lsmNames reads the block of channel colours and names. Each name follows its length, and ends with a zero.
func (f *File) lsmNames(offset uint64) (names []string) {
	const size, count, start = 0, 8, 16 // the offsets of its fields
	head, err := f.read(offset, 20)
	if offset == 0 || err != nil {
		return nil
	}
	block, _ := f.read(offset, min(uint64(le.Uint32(head[size:])), 1<<16))
	rest := block[min(uint64(le.Uint32(head[start:])), uint64(len(block))):]
	for len(rest) > 4 && uint32(len(names)) < le.Uint32(head[count:]) {
		n := min(uint64(le.Uint32(rest)), uint64(len(rest)-4))
		names, rest = append(names, strings.TrimRight(string(rest[4:4+n]), "\x00")), rest[4+n:]
	}
	return names
}

// lsmDepths returns the bits of each sample. For two, Zeiss's writers leave an offset where the values belong.
func (d *directory) lsmDepths(depths []uint64) []uint64 {
	if len(depths) != 2 || depths[0] == depths[1] {
		return depths
	}
	b, err := d.file.read(depths[0]|depths[1]<<16, 4)
	if err != nil {
		return depths
	}
	return []uint64{d.file.uint(b[:2]), d.file.uint(b[2:])}
}

// readSTK reads MetaMorph's UIC2 tag, which has an entry for each plane:
// its distance from the last as a fraction, and then four numbers for dates and times.
func (f *File) readSTK(first *directory) (err error) {
	f.measured = true
	planes := first.count(tagSTKPlanes)
	if len(f.runs) == 1 {
		if f.runs[0].pages, err = f.planesUnder(first, planes); err != nil {
			return err
		}
	}
	axis := raster.Axis{Name: 'T', Len: planes}
	if first.ratio(tagSTKPlanes) > 0 {
		axis.Name = 'Z'
	}
	f.position = raster.Axes{axis}.Position
	return nil
}
