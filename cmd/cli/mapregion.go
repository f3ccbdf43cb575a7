package cli

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
)

// A region is a rectangle, a mask file or a folder of them, or the whole image.
type region struct {
	name  string
	rect  image.Rectangle
	mask  string
	masks map[string][]string // of a folder, by their stems in lower case
}

// holds reports whether a file is the mask, or in its folder.
func (r *region) holds(path string) bool {
	if r.mask == "" {
		return false
	}
	dir, _ := filepath.Abs(r.mask)
	path, _ = filepath.Abs(path)
	return strings.HasPrefix(path+string(filepath.Separator), dir+string(filepath.Separator))
}

// maskFor finds an image's mask. Of several with its name, it takes the one
// whose path within the folder is the end of the image's.
func (r *region) maskFor(file string) (string, error) {
	if info, err := os.Stat(r.mask); err != nil || !info.IsDir() {
		return r.mask, err
	}
	if r.masks == nil {
		r.masks = map[string][]string{}
		for _, f := range data.Files(r.mask) {
			name := strings.ToLower(stem(f.Path))
			r.masks[name] = append(r.masks[name], f.Path)
		}
	}
	named := r.masks[strings.ToLower(stem(file))]
	if len(named) == 1 {
		return named[0], nil
	}
	dir, _ := filepath.Abs(filepath.Dir(file))
	placed := slices.DeleteFunc(slices.Clone(named), func(mask string) bool {
		below, _ := filepath.Rel(r.mask, filepath.Dir(mask))
		return !strings.HasSuffix(dir, string(filepath.Separator)+below)
	})
	if len(placed) != 1 {
		return "", fmt.Errorf("the folder %s has %d masks named %s: keep one, or lay its subfolders out as the images' are", r.mask, len(named), stem(file))
	}
	return placed[0], nil
}

// readMask reads the mask for one of a file's pages: the same page, if the mask is a stack.
func (r *region) readMask(file string, page, pages int, limits data.Reader) (*data.Image, error) {
	path, err := r.maskFor(file)
	if err != nil {
		return nil, err
	}
	stack, err := data.Reader{MaxPixels: limits.MaxPixels}.Open(path)
	if err != nil {
		return nil, err
	}
	defer stack.Close()
	if stack.Len() != 1 && stack.Len() != pages {
		return nil, fmt.Errorf("the mask %s has %d pages, but the image has %d", path, stack.Len(), pages)
	}
	return stack.Mask(page % stack.Len())
}

func (r *region) summarise(field *orientation.Map, file string, page, pages int, limits data.Reader) (s orientation.Summary, err error) {
	inside := orientation.Region{Rect: r.rect}
	if r.mask != "" {
		if inside.Mask, err = r.readMask(file, page, pages, limits); err != nil {
			return s, err
		}
	}
	if s, err = field.Summarise(inside); err == nil && s.Pixels == 0 {
		err = fmt.Errorf("the mask %s is black all over, which leaves nothing to measure", r.mask)
	}
	return s, err
}
