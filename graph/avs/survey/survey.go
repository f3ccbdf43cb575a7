// Package survey maps files and folders of images into a folder of results, as striate map does:
// pictures and arrays for each page, and a row of summary.csv for each page and region.
//
// A [Mapper] measures one page, and [Orientation] is the one for local orientation. The folder
// knows an image by its contents and its place, keeps each row as it is made, and lets a run
// that was cut short go on. docs/maps.md describes it.
package survey

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/settings"
)

// Options say what to read, measure and write. The zero value measures whole images, and writes only the summary.
type Options struct {
	Reader  data.Reader // if it names no channel, the model's own is read
	Regions []Region
	Save    []string // the kinds of file to write for each page, from [Layout.Kinds]
}

// A Survey is an open folder of results. It holds the folder against other processes until it is closed.
type Survey struct {
	mapper  Mapper
	layout  Layout
	options Options
	regions *Selection
	folder  *folder
	budget  budget
	stacks  map[identity]int // how often each has been opened

	flags, model string // as the summary records them
	unfinished   bool   // a call of Map ended early
}

// Run maps files and folders into dir, and returns the rows, among them any that hold an error.
func Run(ctx context.Context, dir string, m Mapper, o Options, paths ...string) ([]Row, error) {
	s, err := Open(dir, m, o)
	if err != nil {
		return nil, err
	}
	var rows []Row
	err = s.Map(ctx, data.Files(paths...), func(r Row) error {
		rows = append(rows, r)
		return nil
	})
	return rows, cmp.Or(err, s.Close())
}

// Open makes or opens a folder of results.
func Open(dir string, m Mapper, o Options) (*Survey, error) {
	s := &Survey{mapper: m, layout: m.Layout(), options: o, stacks: map[identity]int{}}
	for _, kind := range o.Save {
		if !slices.Contains(s.layout.Kinds(), kind) {
			return nil, settings.Unknown("output", kind, s.layout.Kinds())
		}
	}
	if len(o.Regions) > 0 && s.layout.Whole == "" {
		return nil, fmt.Errorf("the model %s maps whole images, and takes no regions", s.layout.Model.Spec().Name)
	}
	if r := &s.options.Reader; r.Channel == 0 && r.ChannelName == "" {
		own := s.layout.Model.Spec().Input.Reader()
		r.Channel, r.ChannelName = own.Channel, own.ChannelName
	}
	var err error
	if s.regions, err = Select(s.options.Reader, o.Regions...); err != nil {
		return nil, err
	}
	s.flags, s.model = s.describeFlags(), describeModel(s.layout.Model)
	if s.folder, err = openFolder(dir, s.layout); err != nil {
		return nil, err
	}
	return s, nil
}

// Map maps each page of the files, on all cores. It reports their rows in order, each once it is in the
// folder. A page that fails gives a row with the error, and the rest go on. An error from Map itself
// means that it stopped early, and the next survey of the folder will go on from there.
func (s *Survey) Map(ctx context.Context, files []data.File, report func(Row) error) error {
	files, err := s.regions.match(files)
	if err != nil {
		return err
	}
	err = inOrder(ctx, s.tasks(files), s.work, func(t *task) error {
		err := s.folder.keep(t)
		for i := 0; err == nil && i < len(t.rows); i++ {
			err = report(t.rows[i])
		}
		return err
	})
	s.unfinished = s.unfinished || err != nil
	if err != nil && errors.Is(err, ctx.Err()) {
		clearStaged(s.folder.dir)
		return fmt.Errorf("interrupted (%w): %s lists what was done, and a rerun goes on from there", err, Summary)
	}
	return err
}

// Close brings the summary and the report up to date, and gives up the folder.
func (s *Survey) Close() error {
	s.regions.Close()
	err := s.folder.close(s.unfinished)
	if err == nil {
		s.writeReport()
	}
	return err
}

// wants reports whether any of these kinds of output was asked for.
func (s *Survey) wants(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(s.options.Save, kind) })
}

// describeFlags gives the options as the command takes them. The verb comes first, as a
// spreadsheet would take a leading dash for a formula.
func (s *Survey) describeFlags() string {
	words := append([]string{"map"}, s.layout.Flags...)
	r := s.options.Reader
	if channel := cmp.Or(r.ChannelName, cell.Count(r.Channel)); channel != "" {
		words = append(words, "-channel", channel)
	}
	if size := r.PixelSize; size != (data.PixelSize{}) {
		unit := strings.Replace(size.Unit, "µ", "u", 1)
		words = append(words, "-pixel-size", fmt.Sprintf("%vx%v%s", size.X, size.Y, unit))
	}
	for _, region := range s.options.Regions {
		words = append(words, region.flags()...)
	}
	words = append(words, "-save", cmp.Or(strings.Join(s.options.Save, ","), "none"))
	for i, word := range words {
		words[i] = cell.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// describeModel gives a model's name, and a checksum that tells one set of its weights from another.
func describeModel(m graph.Model) string {
	sum := crc32.NewIEEE()
	for _, p := range m.Params() {
		_ = binary.Write(sum, binary.LittleEndian, p.Data()) // A hash takes all that it is given.
	}
	return fmt.Sprintf("%s %08x", m.Spec().Name, sum.Sum32())
}
