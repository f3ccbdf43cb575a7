package survey

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/output"
)

// An identity is what a folder knows an image file by. Copies in two places are two images,
// and so are two files that stood in one place in turn.
type identity struct {
	Source   string // the way to it from the folder, as the summary has it
	Checksum string // of its contents; "" if it could not be opened
}

// A key names the rows of one page.
type key struct {
	Image identity
	Page  int // from 1
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// places gives one path for a file, however it was reached. It remembers each folder's.
type places map[string]string

func (p places) folder(dir string) string {
	if p[dir] == "" {
		p[dir], _ = output.RealPath(dir) // A folder that is not there fails when it is read.
	}
	return p[dir]
}

func (p places) of(file string) string {
	dir, name := filepath.Split(file)
	return filepath.Join(p.folder(dir+"."), name)
}

// A register recognises the images that a folder has results for.
type register struct {
	home       string // the folder's real path
	places     places
	known      map[identity]bool
	byChecksum map[string][]string // the sources that may have moved
	buffer     []byte
}

func newRegister(dir string) *register {
	r := &register{places: places{}, known: map[identity]bool{}, byChecksum: map[string][]string{}}
	r.home, r.buffer = r.places.folder(dir), make([]byte, 1<<18)
	return r
}

func (r *register) add(id identity) {
	if !r.known[id] && id.Checksum != "" {
		r.known[id] = true
		r.byChecksum[id.Checksum] = append(r.byChecksum[id.Checksum], id.Source)
	}
}

// source is the way from the folder to a file, which holds when both are moved together.
func (r *register) source(file string) string {
	if target, err := os.Readlink(file); err == nil && filepath.Base(target) == filepath.Base(file) {
		file, _ = output.RealPath(file) // A link under another name stays another image.
	}
	place := r.places.of(file)
	if way, err := filepath.Rel(r.home, place); err == nil {
		place = way
	}
	return cell.Path(filepath.ToSlash(place))
}

// checksum is two different CRCs of a file, which processors work out as fast as they can read it.
func (r *register) checksum(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	var first, second uint32
	for castagnoli := crc32.MakeTable(crc32.Castagnoli); ; {
		n, err := f.Read(r.buffer)
		first = crc32.Update(first, crc32.IEEETable, r.buffer[:n])
		second = crc32.Update(second, castagnoli, r.buffer[:n])
		if err == io.EOF {
			return fmt.Sprintf("crc-%08x%08x", first, second) // With letters first, a spreadsheet keeps it as text.
		} else if err != nil {
			return ""
		}
	}
}

// former returns the identity that an image's results are kept under. That differs from its own if
// the image has moved: an earlier one had the same contents, and is no longer where it was.
// Each earlier image is looked for once, so that many copies of one take linear time.
func (r *register) former(id identity) identity {
	for !r.known[id] && len(r.byChecksum[id.Checksum]) > 0 {
		waiting := r.byChecksum[id.Checksum]
		old := identity{waiting[0], id.Checksum}
		r.byChecksum[id.Checksum] = waiting[1:]
		retyped := strings.EqualFold(old.Source, id.Source) && output.Same(r.path(old), r.path(id))
		if retyped || r.checksum(r.path(old)) != id.Checksum {
			return old
		}
	}
	return id
}

func (r *register) path(id identity) string {
	if filepath.IsAbs(id.Source) { // on another drive
		return id.Source
	}
	return filepath.Join(r.home, id.Source)
}
