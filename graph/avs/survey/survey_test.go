package survey

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/atomicfile"
	_ "github.com/striate/striate/internal/seeded"
)

func init() { _ = flag.Set("rapid.checks", "25") } // Each one writes to the disk.

// meter is a quick mapper. It measures the level of an image's first pixel, and counts each area's pixels.
type meter struct {
	calls atomic.Int64
	fails int // a level that it cannot measure, or 0
}

type reading struct{ Level, Pixels int }

func (r reading) String() string { return fmt.Sprint(r.Level) }
func (r reading) Cells() []Cell {
	return []Cell{{"angle", r.String()}, {"pixels", fmt.Sprint(r.Pixels)}}
}

func (m *meter) Layout() Layout {
	columns := []string{"angle", "pixels"}
	outputs := append(ArrayOutputs("angle"), Output{Kind: "map", Suffix: "-map.png"})
	outputs = append(outputs, SeriesOutputs()...)
	return Layout{Model: avs.Default(), Whole: "all", Columns: columns, Outputs: outputs, Result: reading{}}
}

func (m *meter) Map(p *Page) (results []Result, _ error) {
	m.calls.Add(1)
	var first [1]float32
	p.Image.Row(first[:], 0, 0, 0)
	level := int(first[0])
	if level == m.fails && level != 0 {
		return nil, errors.New("no reading")
	}
	p.Follow("all", float64(level), 1)
	for _, area := range p.Areas {
		r := reading{Level: level}
		cells := orientation.NewCells(image.Rect(0, 0, (p.Image.Width+7)&^7, (p.Image.Height+7)&^7))
		empty := orientation.Map{Width: p.Image.Width, Height: p.Image.Height, Image: p.Image, Cells: cells}
		summary, _ := empty.Summarise(area.Region)
		r.Pixels = summary.Pixels
		results = append(results, r)
	}
	p.SaveArray("angle", 1, 1, []float32{float32(level)}, p.Image.PixelSize)
	p.SavePicture("-map.png", p.Image.Standard)
	return results, nil
}

// A study is an empty working directory, in which images are mapped into maps.
type study struct {
	testing.TB
	meter
	maps    string
	options Options
}

func newStudy(t testing.TB) *study {
	dir := t.TempDir()
	t.Chdir(dir)
	return &study{TB: t, maps: filepath.Join(dir, "maps"), options: Options{Save: []string{"npy"}}}
}

func (s *study) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *study) write(path, contents string) {
	s.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(contents), 0o666)))
}

func (s *study) read(path string) string {
	text, err := os.ReadFile(path)
	s.check(err)
	return string(text)
}

// picture is an opaque RGB PNG of 16 by 16 pixels, whose first few have the level and the rest are black.
func picture(level, few int) string {
	img := data.NewImage(16, 16, 3)
	for c := range 3 {
		copy(img.Plane(c), bytes.Repeat([]byte{byte(level)}, few))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img.Standard())
	return file.String()
}

func (s *study) image(path string, level int) { s.write(path, picture(level, 1)) }

func (s *study) run(paths ...string) []Row {
	s.Helper()
	rows, err := Run(context.Background(), s.maps, &s.meter, s.options, paths...)
	s.check(err)
	return rows
}

// summary gives some columns of each row, as in "a:1 b:2".
func (s *study) summary(columns ...string) string {
	table, err := csv.NewReader(strings.NewReader(s.read(filepath.Join(s.maps, Summary)))).ReadAll()
	s.check(err)
	var rows []string
	for _, row := range table[1:] {
		var cells []string
		for _, name := range columns {
			cells = append(cells, row[slices.Index(table[0], name)])
		}
		rows = append(rows, strings.Join(cells, ":"))
	}
	return strings.Join(rows, " ")
}

func (s *study) files() (names []string) {
	entries, err := os.ReadDir(s.maps)
	s.check(err)
	for _, e := range entries {
		if e.Name() != Summary && !atomicfile.IsLock(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

func (s *study) want(rows, files string) {
	s.Helper()
	if gotRows, got := s.summary("output", "angle"), strings.Join(s.files(), " "); gotRows != rows || got != files {
		s.Fatalf("rows %q and files %q, not %q and %q", gotRows, got, rows, files)
	}
}

func TestAnImageIsKnownByWhatItIs(t *testing.T) {
	s := newStudy(t)
	s.image("day1/a.png", 1)
	s.image("day2/a.png", 2)
	for _, day := range []string{"day1", "../day2"} {
		t.Chdir(day)
		s.run(".")
	}
	t.Chdir("..")
	s.run("day2/../day1/a.png")
	if os.Symlink("day1/a.png", "a.png") == nil && os.Symlink("day2", "link") == nil {
		s.run("a.png", "link")
	}
	s.want("a:1 a~2:2", "a-angle.npy a~2-angle.npy")

	s.check(os.Rename("day1", "archive"))
	s.image("day1/a.png", 3) // another in its place
	s.image("copy/a.png", 2)
	s.run("day1", "copy", "archive")
	s.want("a:1 a~2:2 a~3:3 a~4:2", "a-angle.npy a~2-angle.npy a~3-angle.npy a~4-angle.npy")

	s.check(os.Rename("copy/a.png", "copy/b.png"))
	s.run("copy")
	s.want("a:1 a~2:2 a~3:3 b:2", "a-angle.npy a~2-angle.npy a~3-angle.npy b-angle.npy")
	if got := s.summary("source"); got != "../archive/a.png ../day2/a.png ../day1/a.png ../copy/b.png" {
		t.Errorf("the sources are %s", got)
	}
}

func TestARerunReplacesOnlyItsOwn(t *testing.T) {
	s := newStudy(t)
	s.image("a.png", 1)
	s.run("a.png")
	lines := strings.Split(s.read("maps/summary.csv"), "\n")
	s.write("maps/summary.csv", "\ufeff"+lines[0]+",note\r\n"+lines[1]+",blurred\r\n")
	s.options = Options{Save: []string{"map", "tiff"}, Reader: data.Reader{Channel: 2}}
	s.run("a.png")
	s.want("a:1", "a-angle.tif a-map.png")
	if got := s.summary("flags", "note"); got != "map -channel 2 -save map,tiff:blurred" {
		t.Errorf("got %s", got)
	}
	s.image("maps/a-map.png", 9) // A user saves over it.
	s.run("a.png")
	s.want("a~2:1", "a-map.png a~2-angle.tif a~2-map.png")
}

func TestAFailureKeepsTheGoodRow(t *testing.T) {
	s := newStudy(t)
	s.image("a.png", 1)
	s.write("b.png", "broken")
	s.run("a.png", "b.png")
	s.want("a:1 :", "a-angle.npy")
	for _, o := range []Options{
		{Regions: []Region{{Rect: image.Rect(0, 0, 4, 4)}, {Rect: image.Rect(0, 0, 99, 99)}}},
		{Reader: data.Reader{Channel: 7}},
		{Reader: data.Reader{MaxPixels: 1}},
	} {
		s.options = o
		if rows := s.run("a.png"); rows[len(rows)-1].Err == nil {
			t.Errorf("%+v did not fail", o)
		}
		s.want("a:1 :", "a-angle.npy")
	}
	s.options = Options{}
	s.check(os.Remove("a.png"))
	s.image("b.png", 2)
	s.run("a.png", "b.png")
	s.want("a:1 b:2", "a-angle.npy")
}

func TestAFolderOfTheFirstRelease(t *testing.T) {
	s := newStudy(t)
	s.image("in/a.png", 1)
	s.image("in/b.png", 2)
	s.check(os.Chtimes("in/b.png", time.Time{}, time.Now().Add(time.Hour))) // It is not the one that was mapped.
	s.image("day2/c.png", 3)
	s.write("maps/summary.csv", "file,page,region,output,error,angle,peak1_angle\n"+
		"in/a.png,1,all,a,,10,10\nin/b.png,1,all,b,,20,\nc.png,1,all,c,,30,\n")
	for _, name := range []string{"a", "b", "c"} {
		s.image("maps/"+name+"-map.png", 9)
	}
	s.run(".")
	s.want("a:1 b:20 c:30 c~2:3 b~2:2", "a-angle.npy b-map.png b~2-angle.npy c-map.png c~2-angle.npy")
	if rows := s.run("."); len(rows) != 3 {
		t.Errorf("the second run measured %v", rows)
	}
}

func TestMasksAreNotBorrowed(t *testing.T) {
	for _, c := range []struct{ images, masks, pixels string }{
		{"ctrl/f drug/f", "ctrl/f", "1 "},
		{"ctrl/f drug/f", "CTRL/F drug/f", "1 2"},
		{"ctrl/f drug/g", "f g", "1 2"},
		{"ctrl/f drug/f", "f", " "},
		{"drug/f f", "f", " 1"},
		{"drug/f f", "drug/f f", "1 2"},
		{"1/ctrl/f 2/ctrl/f", "ctrl/f", " "},
	} {
		s := newStudy(t)
		for _, name := range strings.Fields(c.images) {
			s.image("in/"+name+".png", 1)
		}
		for i, name := range strings.Fields(c.masks) {
			s.write("in/masks/"+name+".png", picture(1, i+1))
		}
		s.options.Regions = []Region{{Mask: "in/masks"}}
		if s.run("in"); s.summary("pixels") != c.pixels {
			t.Errorf("%+v gave %s", c, s.summary("file", "pixels", "error"))
		}
	}
}

func TestASecondSurveyIsRefused(t *testing.T) {
	s := newStudy(t)
	first, err := Open(s.maps, &s.meter, s.options)
	s.check(err)
	if _, err := Open(s.maps, &s.meter, s.options); !errors.Is(err, atomicfile.ErrLocked) {
		t.Errorf("got %v", err)
	}
	s.check(first.Close())
}

// The test runs itself again as the process to be killed, which prints a line for each row.
func TestAKilledRunGoesOn(t *testing.T) {
	const images, variable = 120, "STRIATE_TEST_SURVEY"
	if os.Getenv(variable) != "" {
		if s, err := Open("maps", new(meter), Options{Save: []string{"npy"}}); err == nil {
			_ = s.Map(context.Background(), data.Files("in"), func(r Row) error {
				_, err := fmt.Println(r)
				return err
			})
		}
		time.Sleep(time.Minute)
	}
	self, err := os.Executable()
	s := newStudy(t)
	s.check(err)
	var rows, files []string
	for i := range images {
		s.image(fmt.Sprintf("in/%03d.png", i), i)
		rows, files = append(rows, fmt.Sprintf("%03d:%d", i, i)), append(files, fmt.Sprintf("%03d-angle.npy", i))
	}
	for _, seen := range []int{1, 30, 70} {
		child := exec.Command(self, "-test.run=^TestAKilledRunGoesOn$")
		child.Env = append(os.Environ(), variable+"=1")
		out, err := child.StdoutPipe()
		s.check(err)
		if err := child.Start(); err != nil {
			t.Skip("no process can be started:", err)
		}
		lines := bufio.NewScanner(out)
		for range seen {
			lines.Scan()
		}
		s.check(child.Process.Kill())
		_ = child.Wait()
		if kept := s.summary("output", "angle"); !strings.HasPrefix(kept, strings.Join(rows[:seen], " ")) {
			t.Fatalf("after %d rows, the summary has %s", seen, kept)
		}
	}
	s.check(os.Remove("maps/005-angle.npy"))
	if got := s.run("in"); len(got) != images || got[9].Result != (reading{9, 256}) || s.calls.Load() > images-70+1 {
		t.Errorf("%d rows, of which %d were mapped again", len(got), s.calls.Load())
	}
	s.want(strings.Join(rows, " "), strings.Join(files, " "))
}

// A run dies between writing a change down and making it, and cuts a row short.
func TestAChangeThatWasBegunIsFinished(t *testing.T) {
	s := newStudy(t)
	s.image("a.png", 1)
	killed, err := Open(s.maps, &s.meter, s.options)
	s.check(err)
	s.check(killed.Map(context.Background(), data.Files("a.png"), func(Row) error { return nil }))
	s.check(errors.Join(killed.folder.file.Close(), killed.folder.journal.file.Close()))
	killed.folder.unlock()
	changes, _ := readJournals(s.maps)
	for staged, name := range changes[0].Renames {
		s.check(os.Rename(filepath.Join(s.maps, name), filepath.Join(s.maps, workFolder, staged)))
	}
	text := s.read("maps/summary.csv")
	s.write("maps/summary.csv", text[:len(text)-40])
	s.run()
	s.want("a:1", "a-angle.npy")
}

// However images are written, moved and mapped, each that was mapped has a row, and each row its own file.
func TestNoResultIsLost(t *testing.T) {
	paths := rapid.SampledFrom([]string{"x/a.png", "x/A.tif", "y/a.png", "y/a~2.png"})
	rapid.Check(t, func(r *rapid.T) {
		s, mapped := newStudy(t), map[int]bool{}
		for range 8 {
			path := paths.Draw(r, "path")
			if rapid.Bool().Draw(r, "move") {
				_ = os.Rename(paths.Draw(r, "from"), path)
			} else {
				s.image(path, rapid.IntRange(1, 3).Draw(r, "level"))
			}
			if rapid.IntRange(0, 2).Draw(r, "map") > 0 {
				continue
			}
			for _, row := range s.run("x", "y") {
				if row.Err == nil {
					mapped[row.Result.(reading).Level] = true
				}
			}
		}
		if len(mapped) == 0 {
			return
		}
		levels, outputs := strings.Fields(s.summary("angle")), strings.Fields(s.summary("output"))
		for i := range outputs {
			array, err := data.Read(filepath.Join(s.maps, outputs[i]+"-angle.npy"))
			s.check(err)
			var level [1]float32
			if array.Row(level[:], 0, 0, 0); fmt.Sprint(level[0]) != levels[i] {
				r.Fatalf("%s holds %v, not %s", outputs[i], level, levels[i])
			}
			delete(mapped, int(level[0]))
		}
		if len(mapped) > 0 || len(s.files()) != len(outputs) {
			r.Fatalf("lost %v; files %v for the rows %v", mapped, s.files(), outputs)
		}
	})
}

func FuzzSummary(f *testing.F) {
	f.Add("file,page,region,output,error,angle\na.png,1,all,a,,10\n")
	f.Add("file,page,region,output,error,angle,checksum,source,,\na.png,1,all,../a,,10,crc,a.png,,\n,,,,,,,,,\n")
	f.Add("file;page\n")
	f.Fuzz(func(t *testing.T, text string) {
		s := newStudy(t)
		s.image("a.png", 1)
		s.write("maps/summary.csv", text)
		_, err := Run(context.Background(), s.maps, &s.meter, s.options, "a.png")
		if err != nil && s.read("maps/summary.csv") != text {
			t.Errorf("the summary was changed, and yet: %v", err)
		}
	})
}

// BenchmarkOneName gives the folder's own cost for each file, which must not grow with their number.
func BenchmarkOneName(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := newStudy(b)
			s.options.Save = nil
			for i := range n {
				s.image(fmt.Sprintf("in/%d/img.png", i), 1)
			}
			for b.Loop() {
				s.run("in")
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/file")
		})
	}
}
