package survey

import (
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/region"
)

const separator = string(filepath.Separator)

// overlays are a region's masks, labels or outlines: one file for every image, or a folder with one for each.
type overlays struct {
	Region
	noun   string // for one of the files
	place  string // the real path
	reader data.Reader
	places places

	mu     sync.Mutex
	opened string      // the last file that was read
	whole  *overlay    // all of that, if it is outlines or has one page
	stack  *data.Stack // or else the file, which stays open, as opening takes longer the more pages there are

	// These are nil unless it is a folder.
	byName map[string][]string // by their paths within it, in lower case and without the extension
	byStem map[string][]string // the same, without a word such as _masks
	owner  map[string]string   // for each file in use, the folder of the images that it is for
	found  map[string]match    // by the image's path
}

// An overlay is what lies on one page.
type overlay struct {
	mask   *data.Image
	shapes []region.Shape
	size   image.Point // of the image that they came from, if any
}

type match struct {
	file string
	err  error
}

// decorated matches what Cellpose, ImageJ, QuPath, CurveAlign and their users add to an image's name.
var decorated = regexp.MustCompile(`^(?:(?:mask|boundary) for )?(.+?)(?:\.(?:ome\.tiff?|tiff?|png|jpe?g))?` +
	`(?:[-_ .](?:cp_masks|masks?|labels?|rois?|roiset|regions|boundary))?$`)

func openOverlays(r Region, reader data.Reader) (*overlays, error) {
	o := &overlays{Region: r, noun: "mask", reader: reader, places: places{}}
	if r.Shapes != "" {
		o.noun = "file of regions"
	} else if r.Boundary != "" {
		o.noun = "boundary"
	}
	path := r.file()
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		o.place = o.places.of(path)
		return o, o.open(path)
	}
	o.place = o.places.folder(path)
	o.byName, o.byStem, o.owner = map[string][]string{}, map[string][]string{}, map[string]string{}
	var files []data.File
	if r.many() {
		files = outlinesIn(path)
	}
	outlines := len(files)
	for _, f := range append(files, data.Files(path)...) {
		if f.Path == path {
			if outlines == 0 {
				return nil, f.Err
			}
			continue
		}
		within, _ := filepath.Rel(path, f.Path)
		name := plainPath(within)
		o.byName[name] = append(o.byName[name], f.Path)
		if bare := undecorated(name); r.many() && (bare != name || region.IsOutlines(f.Path)) {
			o.byStem[bare] = append(o.byStem[bare], f.Path)
		}
	}
	return o, nil
}

func outlinesIn(dir string) (files []data.File) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && region.IsOutlines(path) && !strings.Contains("/"+path, "/.") {
			files = append(files, data.File{Path: filepath.Join(dir, path)})
		}
		return nil // An image whose outlines cannot be listed will say that it has none.
	})
	return files
}

func plainPath(path string) string {
	return strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path)))
}

func undecorated(name string) string {
	dir, base := filepath.Split(name)
	return dir + decorated.ReplaceAllString(base, "$1")
}

// holds reports whether a file is an overlay, and no image to measure. Those whose names say what they are,
// as Cellpose's do, may lie among the images, and may be named by a pattern such as *.png.
func (o *overlays) holds(f data.File) bool {
	if !isWithin(o.places.of(f.Path), o.place) {
		return false
	}
	if name := plainPath(f.Path); len(o.byStem) > 0 {
		return undecorated(name) != name && !strings.HasSuffix(name, ".ome")
	}
	return !f.Named
}

func isWithin(path, dir string) bool { return strings.HasPrefix(path+separator, dir+separator) }

// match gives each image the file of its name. A file serves the images of one folder only. If those of
// several would take it, it is for the folder that holds the others, and if none does, it is for none.
func (o *overlays) match(files []data.File) {
	if o.byName == nil {
		return
	}
	o.found = map[string]match{}
	common := map[string]string{} // for each file, the nearest folder that holds all the images that fit it
	for _, f := range files {
		found, dir := o.find(f.Path), filepath.Dir(o.places.of(f.Path))
		o.found[f.Path] = found
		if _, seen := common[found.file]; !seen {
			common[found.file] = dir
		}
		for c := common[found.file]; !isWithin(dir, c) && c != filepath.Dir(c); c = common[found.file] {
			common[found.file] = filepath.Dir(c)
		}
	}
	for file, found := range o.found {
		if _, taken := o.owner[found.file]; !taken {
			o.owner[found.file] = common[found.file]
		}
		if found.err == nil && o.owner[found.file] != filepath.Dir(o.places.of(file)) {
			o.found[file] = match{err: fmt.Errorf("the %s %s is named like an image in another folder too: "+
				"lay the subfolders of %s out as the images' are", o.noun, found.file, o.file())}
		}
	}
}

// find takes the file whose path within the folder is the longest ending of the image's.
func (o *overlays) find(file string) match {
	whole, _ := filepath.Abs(file)
	for name, more := plainPath(whole), true; more; _, name, more = strings.Cut(name, separator) {
		named := slices.Concat(o.byName[name], o.byStem[name], o.byStem[strings.TrimSuffix(name, ".ome")])
		named = slices.DeleteFunc(named, func(f string) bool { return o.many() && o.places.of(f) == o.places.of(file) })
		slices.Sort(named)
		if named = slices.Compact(named); len(named) == 1 {
			return match{file: named[0]}
		} else if len(named) > 1 {
			return match{err: fmt.Errorf("%s have one name: keep one", strings.Join(named, " and "))}
		}
	}
	const none = "the folder %s has no %s named %s, at its top or in a subfolder named like the image's"
	return match{err: fmt.Errorf(none, o.file(), o.noun, stem(file))}
}

func (o *overlays) of(file string) match {
	if o.byName == nil {
		return match{file: o.file()}
	}
	return o.found[file]
}

func (o *overlays) open(path string) error {
	if path == o.opened {
		return nil
	}
	o.close()
	if o.many() && region.IsOutlines(path) {
		shapes, err := region.Read(path)
		if err == nil {
			o.opened, o.whole = path, &overlay{shapes: shapes}
		}
		return err
	}
	stack, err := o.reader.Open(path)
	if err != nil {
		return err
	}
	o.opened, o.stack = path, stack
	if stack.Len() == 1 {
		only, err := o.page(0)
		if o.close(); err != nil {
			return err
		}
		o.opened, o.whole = path, &only
	}
	return nil
}

// read gives the overlay for one of a file's pages, which has some size: the same page, if the overlay is a stack.
func (o *overlays) read(at Place, pages int, size image.Point) (on overlay, err error) {
	found := o.of(at.File)
	if found.err != nil {
		return on, found.err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch err = o.open(found.file); {
	case err != nil:
	case o.whole != nil:
		if on = *o.whole; pages > 1 {
			on.shapes = region.OnPage(on.shapes, at.Page, at.Position)
		}
	case o.stack.Len() != pages:
		err = fmt.Errorf("the %s %s has %d pages, but the image has %d", o.noun, found.file, o.stack.Len(), pages)
	default:
		on, err = o.page(at.Page - 1)
	}
	switch {
	case err != nil || !o.many():
	case on.size != image.Point{} && on.size != size:
		const differs = "the %s %s is %dx%d pixels, but the image is %dx%d"
		err = fmt.Errorf(differs, o.noun, found.file, on.size.X, on.size.Y, size.X, size.Y)
	case len(on.shapes) == 0:
		err = fmt.Errorf("the %s %s is empty for this page", o.noun, found.file)
	}
	return on, err
}

// page reads a page of the open stack.
func (o *overlays) page(i int) (overlay, error) {
	if o.Shapes != "" {
		labels, err := o.stack.Labels(i)
		if err != nil {
			return overlay{}, err
		}
		shapes, err := region.FromLabels(labels)
		return overlay{shapes: shapes, size: labels.Bounds().Size()}, data.Blame(o.opened, err)
	}
	mask, err := o.stack.Mask(i)
	switch {
	case err != nil:
		return overlay{}, err
	case !slices.ContainsFunc(mask.Pix, func(level uint8) bool { return level != 0 }):
		return overlay{}, fmt.Errorf("the %s %s is black all over, which leaves nothing to measure", o.noun, o.opened)
	case o.Boundary != "":
		return overlay{shapes: []region.Shape{{Pixels: region.NonZero(mask)}}, size: mask.Bounds().Size()}, nil
	}
	return overlay{mask: mask}, nil
}

func (o *overlays) close() {
	if o.stack != nil {
		o.stack.Close()
	}
	o.opened, o.whole, o.stack = "", nil, nil
}

func (o *overlays) stamp(file string) string {
	info, err := os.Stat(o.of(file).file)
	if err != nil {
		return ""
	}
	return fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
}
