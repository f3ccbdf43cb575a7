package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/striate/striate/data"
)

const separator = string(filepath.Separator)

// masks is one mask file for every image, or a folder with a mask for each.
type masks struct {
	path   string
	place  string // its real path
	reader data.Reader
	places places

	only *data.Image // the mask, if it is one file of one page

	mu     sync.Mutex
	stack  *data.Stack // the last that was read. It stays open, as opening takes longer the more pages there are
	opened string      // its path

	// These are nil unless it is a folder.
	byName map[string][]string // by their paths within it, in lower case and without the extension
	owner  map[string]string   // for each mask in use, the folder of the images that it is for
	found  map[string]match    // by the image's path
}

type match struct {
	mask string
	err  error
}

func openMasks(path string, reader data.Reader) (*masks, error) {
	m := &masks{path: path, reader: reader, places: places{}}
	m.place = m.places.of(path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		stack, err := reader.Open(path)
		if err != nil {
			return nil, err
		}
		defer stack.Close()
		if stack.Len() == 1 {
			m.only, err = readMask(stack, path, 0)
		}
		return m, err
	}
	m.place = m.places.folder(path)
	m.byName, m.owner = map[string][]string{}, map[string]string{}
	for _, f := range data.Files(path) {
		if f.Path == path {
			return nil, f.Err
		}
		within, _ := filepath.Rel(path, f.Path)
		m.byName[maskName(within)] = append(m.byName[maskName(within)], f.Path)
	}
	return m, nil
}

func maskName(path string) string {
	return strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path)))
}

// holds reports whether a file is the mask, or lies in the folder of masks.
func (m *masks) holds(file string) bool { return isWithin(m.places.of(file), m.place) }

func isWithin(path, dir string) bool { return strings.HasPrefix(path+separator, dir+separator) }

// match gives each image the mask of its name. A mask serves the images of one folder only. If those of
// several would take it, it is for the folder that holds the others, and if none does, it is for none.
func (m *masks) match(files []data.File) {
	if m.byName == nil {
		return
	}
	m.found = map[string]match{}
	common := map[string]string{} // for each mask, the nearest folder that holds all the images that fit it
	for _, f := range files {
		found, dir := m.find(f.Path), filepath.Dir(m.places.of(f.Path))
		m.found[f.Path] = found
		if _, seen := common[found.mask]; !seen {
			common[found.mask] = dir
		}
		for c := common[found.mask]; !isWithin(dir, c) && c != filepath.Dir(c); c = common[found.mask] {
			common[found.mask] = filepath.Dir(c)
		}
	}
	for file, found := range m.found {
		if _, taken := m.owner[found.mask]; !taken {
			m.owner[found.mask] = common[found.mask]
		}
		if found.err == nil && m.owner[found.mask] != filepath.Dir(m.places.of(file)) {
			m.found[file] = match{err: fmt.Errorf("the mask %s is named like an image in another folder too: "+
				"lay the masks' subfolders out as the images' are", found.mask)}
		}
	}
}

// find takes the mask whose path within the folder is the longest ending of the image's.
func (m *masks) find(file string) match {
	whole, _ := filepath.Abs(file)
	for name, more := maskName(whole), true; more; _, name, more = strings.Cut(name, separator) {
		named := m.byName[name]
		if len(named) == 1 {
			return match{mask: named[0]}
		}
		if len(named) > 1 {
			return match{err: fmt.Errorf("the masks %s have one name: keep one", strings.Join(named, " and "))}
		}
	}
	const none = "the folder %s has no mask named %s, at its top or in a subfolder named like the image's"
	return match{err: fmt.Errorf(none, m.path, stem(file))}
}

func (m *masks) of(file string) match {
	if m.byName == nil {
		return match{mask: m.path}
	}
	return m.found[file]
}

// read gives the mask for one of a file's pages: the same page, if the mask is a stack.
func (m *masks) read(file string, page, pages int) (*data.Image, error) {
	found := m.of(file)
	if m.only != nil || found.err != nil {
		return m.only, found.err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stack == nil || m.opened != found.mask {
		m.close()
		stack, err := m.reader.Open(found.mask)
		if err != nil {
			return nil, err
		}
		m.stack, m.opened = stack, found.mask
	}
	n := m.stack.Len()
	if n != 1 && n != pages {
		return nil, fmt.Errorf("the mask %s has %d pages, but the image has %d", found.mask, n, pages)
	}
	return readMask(m.stack, found.mask, page%n)
}

func (m *masks) close() {
	if m.stack != nil {
		m.stack.Close()
		m.stack = nil
	}
}

func readMask(stack *data.Stack, path string, page int) (*data.Image, error) {
	mask, err := stack.Mask(page)
	if err == nil && !slices.ContainsFunc(mask.Pix, func(level uint8) bool { return level != 0 }) {
		return nil, fmt.Errorf("the mask %s is black all over, which leaves nothing to measure", path)
	}
	return mask, err
}

func (m *masks) stamp(file string) string {
	info, err := os.Stat(m.of(file).mask)
	if err != nil {
		return ""
	}
	return fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
}
