package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/parallel"
)

var mapOutputs = []string{"map", "vectors", "histogram", "npy", "tiff"}

// A mapFolder is where map writes.
type mapFolder struct {
	dir   string
	kinds []string
	names map[string]bool // taken so far, in lower case
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// owns reports whether a file is one that an earlier run left, and so no input.
func (f *mapFolder) owns(path string) bool {
	return sameFile(filepath.Dir(path), f.dir) &&
		regexp.MustCompile(`-((map|vectors|histogram)\.png|(angle|coherency|energy)\.tif)$`).MatchString(path)
}

// name is what an image's outputs start with. Images whose names clash are numbered.
func (f *mapFolder) name(path string) string {
	if f.names == nil {
		f.names = map[string]bool{}
	}
	name := stem(path)
	for n := 2; f.names[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(stem(path), "~", n)
	}
	f.names[strings.ToLower(name)] = true
	return name
}

// An output is a file to write, if its kind was asked for.
type output struct {
	kind, suffix string
	write        func(io.Writer) error
}

func (f *mapFolder) write(name string, outputs ...output) error {
	outputs = slices.DeleteFunc(outputs, func(o output) bool { return !slices.Contains(f.kinds, o.kind) })
	return parallel.Try(len(outputs), func(i int) error {
		return atomicfile.Write(filepath.Join(f.dir, name+outputs[i].suffix), outputs[i].write)
	})
}

func (f *mapFolder) writeMap(name string, o plot.Orientations) error {
	picture := func(draw func() image.Image) func(io.Writer) error {
		return func(w io.Writer) error { return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, draw()) }
	}
	m, angles := o.Map, o.Map.Angle
	if o.Signed {
		angles = make([]float32, len(angles))
		for i, a := range m.Angle {
			angles[i] = float32(orientation.Signed(float64(a)))
		}
	}
	outputs := []output{{"map", "-map.png", picture(o.Colours)}, {"vectors", "-vectors.png", picture(o.Vectors)}}
	for suffix, array := range map[string][]float32{"-angle": angles, "-coherency": m.Coherency, "-energy": m.Energy} {
		outputs = append(outputs,
			output{"npy", suffix + ".npy", func(w io.Writer) error { return npy.Write(w, []int{m.Height, m.Width}, array) }},
			output{"tiff", suffix + ".tif", func(w io.Writer) error { return data.WriteFloatTIFF(w, m.Width, m.Height, array) }})
	}
	return f.write(name, outputs...)
}

func (f *mapFolder) writeHistogram(name string, row mapRow, o plot.Orientations, s orientation.Summary) error {
	table := [][]string{{"angle_deg", "share"}}
	for i := range orientation.Bins {
		if o.Signed {
			i -= 89
		}
		table = append(table, []string{strconv.Itoa(i), rounded(s.Histogram[(i+orientation.Bins)%orientation.Bins], 8).String()})
	}
	title := page{filepath.Base(row.File), row.Number}.String() + ", " + printable(row.Region)
	return f.write(name,
		output{"histogram", "-histogram.png", func(w io.Writer) error { return o.Histogram(title, s).WritePNG(w) }},
		output{"histogram", "-histogram.csv", func(w io.Writer) error { return csv.NewWriter(w).WriteAll(table) }})
}

// A mapRow is the result for one region of one page.
type mapRow struct {
	page
	Region     string    `json:"region"`
	Angle      number    `json:"angle"`
	Dispersion number    `json:"dispersion"`
	Order      number    `json:"order_parameter"`
	Coherency  number    `json:"coherency"`
	Energy     number    `json:"energy"`
	Pixels     int       `json:"pixels"`
	Peaks      []mapPeak `json:"peaks"`
	Output     string    `json:"output"`
	err        error
}

type mapPeak struct {
	Angle number `json:"angle"`
	Share number `json:"share"`
}

func (r *mapRow) fill(s orientation.Summary, signed bool) {
	angle := func(degrees float64) number {
		if signed {
			degrees = orientation.Signed(degrees)
		}
		return rounded(degrees, 2)
	}
	r.Angle, r.Dispersion, r.Order = angle(s.Angle), rounded(s.Dispersion, 2), rounded(s.Order, 4)
	r.Coherency, r.Energy, r.Pixels, r.Peaks = rounded(s.Coherency, 4), rounded(s.Energy, 4), s.Pixels, []mapPeak{}
	for _, p := range s.Peaks {
		r.Peaks = append(r.Peaks, mapPeak{angle(p.Angle), rounded(p.Share, 4)})
	}
}

func (r mapRow) String() string {
	var peaks []string
	for _, p := range r.Peaks {
		peaks = append(peaks, fmt.Sprintf("%.1f (%.0f%%)", float64(p.Angle), 100*float64(p.Share)))
	}
	orNull := func(n number) string { return cmp.Or(n.String(), "null") }
	return fmt.Sprintf("%s\t%s\tangle %s\tdispersion %s\torder %s\tpeaks %s",
		r.page, printable(r.Region), orNull(r.Angle), orNull(r.Dispersion), orNull(r.Order), cmp.Or(strings.Join(peaks, ", "), "none"))
}

// writeSummary gives every row as many pairs of peak columns as any needs.
func (f *mapFolder) writeSummary(rows []mapRow) error {
	header := []string{"file", "page", "region", "output", "error", "angle", "dispersion", "order_parameter", "coherency", "energy", "pixels", "peaks"}
	fixed, table := len(header), make([][]string, len(rows))
	for i, r := range rows {
		table[i] = append(r.cells(), textCell(r.Region), pathCell(r.Output), "")
		if r.err != nil {
			table[i][len(table[i])-1] = textCell(r.err.Error())
			continue
		}
		for _, n := range []number{r.Angle, r.Dispersion, r.Order, r.Coherency, r.Energy, number(r.Pixels), number(len(r.Peaks))} {
			table[i] = append(table[i], n.String())
		}
		for k, p := range r.Peaks {
			if table[i] = append(table[i], p.Angle.String(), p.Share.String()); len(header) == fixed+2*k {
				header = append(header, fmt.Sprintf("peak%d_angle", k+1), fmt.Sprintf("peak%d_share", k+1))
			}
		}
	}
	for i, row := range table {
		table[i] = append(row, make([]string, len(header)-len(row))...)
	}
	return atomicfile.Write(filepath.Join(f.dir, "summary.csv"), func(w io.Writer) error {
		return csv.NewWriter(w).WriteAll(append([][]string{header}, table...))
	})
}
