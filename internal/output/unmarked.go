package output

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The first release did not mark its pictures. They are known by the files beside them.

// oldFigure reports whether a file is the PNG of a figure: it has the size of our SVG of the same name.
func oldFigure(path string) bool {
	stem, isPNG := strings.CutSuffix(path, ".png")
	if !isPNG || !regular(stem+".svg") {
		return false
	}
	size := signature(".svg").FindSubmatch(head(stem + ".svg"))
	if size == nil {
		return false
	}
	var width, height float64
	_, _ = fmt.Sscan(string(size[1])+" "+string(size[2]), &width, &height)
	config, _ := png.DecodeConfig(bytes.NewReader(head(path)))
	const dotsPerPoint = 192.0 / 72
	return math.Abs(width*dotsPerPoint-float64(config.Width)) < 1 &&
		math.Abs(height*dotsPerPoint-float64(config.Height)) < 1
}

var oldSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-((map|vectors|saliency|histogram\d*)\.png|(angle|coherency|energy|saliency)\.tif)$`)
})

// oldMap reports whether a file is a picture of a map that its folder's summary lists.
func oldMap(path string, names func(dir string) map[string]bool) bool {
	dir, file := filepath.Split(path)
	dash := strings.LastIndexByte(file, '-')
	return dash >= 0 && oldSuffix().MatchString(file[dash:]) && Unmarked(path) && names(dir)[file[:dash]]
}

// Unmarked reports whether a PNG or TIFF is laid out as the first release wrote a map's: as 8-bit RGB with
// no chunk before the pixels, or with ten tags of which the first is the width.
func Unmarked(path string) bool {
	b := string(head(path))
	return strings.HasPrefix(b, "II*\x00\x08\x00\x00\x00\x0a\x00\x00\x01\x04\x00") ||
		len(b) > pngHeader+8 && b[1:4] == "PNG" && b[24:26] == "\x08\x02" && b[pngHeader+4:][:4] == "IDAT"
}

// oldMapNames returns the outputs of the rows that the first release left in a folder's summary. They name no model.
func oldMapNames(dir string) map[string]bool {
	path := filepath.Join(dir, "summary.csv")
	if !regular(path) || !bytes.Contains(head(path), []byte(",page,region,output,error,")) {
		return nil
	}
	text, _ := os.ReadFile(path)
	rows, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
	names := map[string]bool{}
	for i := 1; i < len(rows); i++ {
		if model := slices.Index(rows[0], "model"); model < 0 || rows[i][model] == "" {
			names[strings.TrimPrefix(rows[i][slices.Index(rows[0], "output")], "./")] = true
		}
	}
	return names
}
