package cli

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/parallel"
)

var mapOutputs = []string{"map", "vectors", "histogram", "npy", "tiff"}

var outputSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)-((map|vectors|saliency)\.png|histogram\d*\.(png|csv)|(angle|coherency|energy|saliency)\.(tif|npy))$`)
})

// A mapFolder is where map writes. It replaces only what the summary there lists.
// Names are kept in lower case, which some file systems do not tell apart.
type mapFolder struct {
	dir     string
	kinds   []string
	header  []string          // of the summary
	listed  [][]string        // its header and rows, as earlier runs left them
	sources map[string]string // the image of each name that outputs start with, in this run or the summary
	taken   map[string]bool   // by this run, or by files that are not ours
}

// outputOf is the name in a row of the summary.
func outputOf(row []string) string {
	return strings.ToLower(strings.TrimPrefix(row[slices.Index(commonHeader, "output")], "./"))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (f *mapFolder) open() error {
	f.listed, f.sources, f.taken = [][]string{f.header}, map[string]string{}, map[string]bool{}
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	path := filepath.Join(f.dir, summaryFile)
	if text, err := os.ReadFile(path); err == nil {
		rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if len(rows) == 0 || len(rows[0]) < len(f.header) || !slices.Equal(rows[0][:len(f.header)], f.header) {
			return fmt.Errorf("%s: not as map writes it for this model, so it is not overwritten: name another folder", path)
		}
		f.listed = rows
		for _, row := range rows[1:] {
			f.sources[outputOf(row)] = row[0]
		}
	}
	entries, err := os.ReadDir(f.dir)
	for _, e := range entries {
		if name := outputSuffix().ReplaceAllString(e.Name(), ""); name != e.Name() && !f.owns(e.Name()) {
			f.taken[strings.ToLower(name)] = true
		}
	}
	return err
}

// owns reports whether a file of this name in the folder is a result of this run or an earlier one.
func (f *mapFolder) owns(file string) bool {
	name := outputSuffix().ReplaceAllString(file, "")
	return name != file && f.sources[strings.ToLower(name)] != ""
}

// claim returns what an image's outputs start with: the name, numbered if it is taken or another image's.
func (f *mapFolder) claim(name, source string) string {
	held := func(key string) bool {
		_, gone := os.Stat(f.sources[key])
		return f.taken[key] || gone == nil && !sameFile(f.sources[key], source)
	}
	free := name
	for n := 2; held(strings.ToLower(free)); n++ {
		free = fmt.Sprint(name, "~", n)
	}
	f.taken[strings.ToLower(free)], f.sources[strings.ToLower(free)] = true, source
	return free
}

// An output is a file to write, if its kind was asked for.
type mapOutput struct {
	kind, suffix string
	write        func(io.Writer) error
}

func (f *mapFolder) write(name string, outputs ...mapOutput) error {
	outputs = slices.DeleteFunc(outputs, func(o mapOutput) bool { return !slices.Contains(f.kinds, o.kind) })
	return parallel.Try(len(outputs), func(i int) error {
		return atomicfile.Write(filepath.Join(f.dir, name+outputs[i].suffix), outputs[i].write)
	})
}

// writeMap gives the energy in the file's own units, so many to a grey level.
func (f *mapFolder) writeMap(name string, o plot.Orientations, unit float64) error {
	picture := func(draw func() image.Image) func(io.Writer) error {
		return func(w io.Writer) error { return output.WritePNG(w, draw()) }
	}
	m, angles := o.Map, o.Map.Angle
	if o.Signed {
		angles = make([]float32, len(angles))
		for i, a := range m.Angle {
			angles[i] = float32(orientation.Signed(float64(a)))
		}
	}
	energy := m.Energy
	if unit != 1 && (slices.Contains(f.kinds, "npy") || slices.Contains(f.kinds, "tiff")) {
		energy = vek32.MulNumber(energy, float32(unit*unit))
	}
	outputs := []mapOutput{{"map", "-map.png", picture(o.Colours)}, {"vectors", "-vectors.png", picture(o.Vectors)}}
	for suffix, array := range map[string][]float32{"-angle": angles, "-coherency": m.Coherency, "-energy": energy} {
		outputs = append(outputs, arrayOutputs(suffix, m.Width, m.Height, array)...)
	}
	return f.write(name, outputs...)
}

func arrayOutputs(suffix string, width, height int, array []float32) []mapOutput {
	return []mapOutput{
		{"npy", suffix + ".npy", func(w io.Writer) error { return npy.Write(w, []int{height, width}, array) }},
		{"tiff", suffix + ".tif", func(w io.Writer) error { return data.WriteFloatTIFF(w, width, height, array) }},
	}
}

func (f *mapFolder) writeHistogram(suffix string, row mapRow, o plot.Orientations, s orientation.Summary) error {
	table := [][]string{{"angle_deg", "share"}}
	for i := range orientation.Bins {
		if o.Signed {
			i -= 89
		}
		table = append(table, []string{strconv.Itoa(i), rounded(s.Histogram[(i+orientation.Bins)%orientation.Bins], 8).String()})
	}
	title := page{filepath.Base(row.File), row.Number}.String() + ", " + printable(row.Region)
	return f.write(row.Output,
		mapOutput{"histogram", suffix + ".png", func(w io.Writer) error { return o.Histogram(title, s).WritePNG(w) }},
		mapOutput{"histogram", suffix + ".csv", func(w io.Writer) error { return csv.NewWriter(w).WriteAll(table) }})
}
