package tiff

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// omeXML is the part of the OME schema (2016-06) that places and sizes pages.
type omeXML struct {
	UUID   string      `xml:",attr"`
	Pixels []omePixels `xml:"Image>Pixels"`
}

type omePixels struct {
	DimensionOrder                       string  `xml:",attr"`
	SizeC, SizeZ, SizeT                  int32   `xml:",attr"`
	PhysicalSizeX, PhysicalSizeY         float64 `xml:",attr"`
	PhysicalSizeXUnit, PhysicalSizeYUnit string  `xml:",attr"`
	PhysicalSizeZ, TimeIncrement         float64 `xml:",attr"`
	PhysicalSizeZUnit, TimeIncrementUnit string  `xml:",attr"`
	Channel                              []struct {
		Name            string `xml:",attr"`
		SamplesPerPixel int32  `xml:",attr"`
	}
	TiffData []omePlanes
}

// omePlanes says which planes lie in a run of directories.
type omePlanes struct {
	IFD, PlaneCount, NumPlanes *uint32 `xml:",attr"` // NumPlanes is PlaneCount's name before 2009.
	FirstC, FirstZ, FirstT     uint32  `xml:",attr"`
	UUID                       omeFile
}

type omeFile struct {
	FileName string `xml:",attr"`
	ID       string `xml:",chardata"`
}

// An omePage is what is known of one directory.
type omePage struct {
	position raster.Position
	size     raster.PixelSize
}

// readOME places the pages by an OME description. One that cannot be read, or tells only of other files, is ignored.
func (f *File) readOME(first *directory, text, name string) {
	var ome omeXML
	if xml.Unmarshal([]byte(text), &ome) != nil || f.Len() != len(f.runs) {
		return
	}
	directories, isOwn := f.runs[len(f.runs)-1].index+1, ome.own(name)
	pages, next := make(map[int]omePage), 0
	for _, pixels := range ome.Pixels {
		axes, names := pixels.axes(first.number(tagSamples, 1)), pixels.names()
		if len(names) > 1 && len(names) == first.number(tagSamples, 1) && int(pixels.SizeC) == len(names) {
			f.sampleNames, f.channels, names = names, true, nil
		}
		position, size := named(axes, names), pixels.size()
		if pixels.TiffData == nil {
			pixels.TiffData = []omePlanes{{}}
		}
		for _, planes := range pixels.TiffData {
			if !isOwn(planes.UUID) {
				continue
			}
			start, count := next, directories
			if planes.IFD != nil {
				start, count = int(*planes.IFD), 1
			}
			if n := cmp.Or(planes.PlaneCount, planes.NumPlanes); n != nil && *n > 0 {
				count = int(*n)
			}
			plane, total := planes.first(axes)
			for i := range min(count, total-plane, directories-start) {
				if _, taken := pages[start+i]; taken { // which also bounds the work
					break
				}
				pages[start+i], next = omePage{position(plane + i), size}, start+i+1
			}
		}
	}
	if len(pages) == 0 {
		return
	}
	f.position = func(i int) raster.Position { return pages[f.runs[i].index].position }
	p := ome.Pixels[0]
	zUnit, timeUnit := cmp.Or(p.PhysicalSizeZUnit, raster.Micron), cmp.Or(p.TimeIncrementUnit, "s")
	f.steps = cmp.Or(raster.NewSteps(p.PhysicalSizeZ, zUnit, p.TimeIncrement, timeUnit), f.steps)
	if slices.ContainsFunc(ome.Pixels, func(p omePixels) bool { return p.size() != raster.PixelSize{} }) {
		f.pixelSize = func(i int) raster.PixelSize { return pages[f.runs[i].index].size }
	}
}

// own returns a test of whether planes lie in this file. Every file of a set describes them all.
func (ome omeXML) own(name string) func(omeFile) bool {
	var files []omeFile
	for _, pixels := range ome.Pixels {
		for _, planes := range pixels.TiffData {
			files = append(files, planes.UUID)
		}
	}
	byID := func(file omeFile) bool { return file == omeFile{} || strings.TrimSpace(file.ID) == ome.UUID }
	switch {
	case !slices.ContainsFunc(files, func(file omeFile) bool { return file.FileName != files[0].FileName }) &&
		(len(files) == 0 || files[0].FileName != ""): // one file, which may have been renamed
		return func(omeFile) bool { return true }
	case ome.UUID != "":
		return byID
	}
	return func(file omeFile) bool { return file == omeFile{} || file.FileName == name }
}

// axes are those of the planes. SizeC counts each of a page's samples as a channel.
func (p omePixels) axes(samples int) raster.Axes {
	if len(p.Channel) > 0 && p.Channel[0].SamplesPerPixel > 0 && len(p.Channel) != samples {
		samples = int(p.Channel[0].SamplesPerPixel)
	}
	order := strings.TrimPrefix(p.DimensionOrder, "XY")
	if len(order) != 3 {
		order = "CZT"
	}
	const most = 1 << 20 // so that their product is a number
	return raster.Ordered(order, map[rune]int{
		'C': min(int(p.SizeC)/max(samples, 1), most), 'Z': min(int(p.SizeZ), most), 'T': min(int(p.SizeT), most),
	})
}

func (p omePixels) names() (names []string) {
	for _, c := range p.Channel {
		names = append(names, c.Name)
	}
	return names
}

func (p omePixels) size() raster.PixelSize {
	x := p.PhysicalSizeX * raster.Microns(cmp.Or(p.PhysicalSizeXUnit, raster.Micron))
	y := p.PhysicalSizeY * raster.Microns(cmp.Or(p.PhysicalSizeYUnit, raster.Micron))
	return raster.NewPixelSize(x, cmp.Or(y, x), raster.Micron)
}

// first returns the number of the first plane among all those of the axes, and how many those are.
func (p omePlanes) first(axes raster.Axes) (plane, total int) {
	places := map[rune]uint32{'C': p.FirstC, 'Z': p.FirstZ, 'T': p.FirstT}
	total = 1
	for _, axis := range axes {
		plane += min(int(places[axis.Name]), axis.Len-1) * total
		total *= axis.Len
	}
	return plane, total
}
