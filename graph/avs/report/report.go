package report

import (
	"bytes"
	"cmp"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
)

const (
	reportFile  = "report.html"
	reportStart = `<meta name="generator" content="striate">`
	legendFile  = "legend.svg"

	// mostRows is the most that a report lists. Past it, a page's regions share a row.
	mostRows = 20000
	// mostUnasked is the most subfolders that a report compares unasked. More are unlikely to be conditions.
	mostUnasked = 8
)

//go:embed report.html
var reportTemplate string

// Write writes report.html into a folder of results, and the legend of its maps as legend.svg and legend.png.
// It compares the images' subfolders, unless a comparison has been saved there: that may have had other groups.
func Write(dir string) error {
	f, err := readFolder(dir)
	if err != nil {
		return err
	}
	r := contents{home: f.home, folders: []*folder{f}}
	if f.files[testsFile] {
		r.absent = "Images have been mapped since the last comparison. Run striate compare again."
	} else if r.comparison, err = compare(Options{}, r.folders, mostUnasked); err != nil {
		r.absent = fmt.Sprintf("None yet, as %v. See striate compare -h.", err)
	}
	var errLegend error
	if slices.ContainsFunc(f.images, func(img *image) bool { return img.rows[0].output("map", ".png") != "" }) {
		legend := plot.Orientations{Signed: signed(r.folders)}.Legend()
		errLegend = writeAll(dir, file{legendFile, "", legend.WriteSVG}, file{"legend.png", "", legend.WritePNG})
		f.files[legendFile] = errLegend == nil
	}
	return cmp.Or(writeAll(dir, file{reportFile, reportStart, r.write}), errLegend)
}

// contents are what a report is made from.
type contents struct {
	home       string // the real path of the folder that it is in
	folders    []*folder
	comparison *Comparison
	absent     string // why there is none
}

// A page is what the template shows. Its script draws the results a screenful at a time.
type page struct {
	Title, Methods, Absent, Caption, Legend string
	Figure                                  template.URL
	Tests                                   *table.Table
	Notes                                   []string
	Results                                 results
}

type results struct {
	Columns  []string   `json:"columns"`
	Rows     [][]string `json:"rows"`
	Names    []string   `json:"names"`    // of the pictures
	Pictures [][]string `json:"pictures"` // their addresses, for each row
	Pooled   bool       `json:"pooled"`
}

func (r contents) write(w io.Writer) (err error) {
	p := page{Title: filepath.Base(r.home), Absent: r.absent}
	if p.Results, err = r.results(); err != nil {
		return err
	}
	if f := r.folders[0]; f.files[legendFile] {
		p.Legend = r.address(filepath.Join(f.home, legendFile))
	}
	if c := r.comparison; c == nil {
		p.Methods = mapMethods(r.folders)
	} else {
		var svg bytes.Buffer
		if err := c.Figure().WriteSVG(&svg); err != nil {
			return err
		}
		p.Figure = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
		p.Methods, p.Caption, p.Tests, p.Notes = c.Methods(), c.caption(), c.Table(), c.Notes
	}
	return template.Must(template.New(reportFile).Parse(reportTemplate)).Execute(w, p)
}

// address is the way from the report to a file, as a URL. It is "" if there is none, as to another drive.
func (r contents) address(file string) string {
	way, err := filepath.Rel(r.home, file)
	if err != nil {
		return ""
	}
	return (&url.URL{Path: "./" + filepath.ToSlash(way)}).EscapedPath()
}

func (r contents) results() (out results, err error) {
	out.Columns, out.Rows, out.Names = r.columns(), [][]string{}, pictureNames
	total := 0
	for _, f := range r.folders {
		for _, img := range f.images {
			total += len(img.rows)
		}
	}
	for _, f := range r.folders {
		for _, img := range f.images {
			rows := img.rows
			if total > mostRows {
				if rows, err = pooled(rows); err != nil {
					return out, err
				}
				out.Pooled = out.Pooled || len(rows) < len(img.rows)
			}
			for _, one := range rows {
				cells := make([]string, len(out.Columns))
				for i, column := range out.Columns {
					cells[i] = one.get(column)
				}
				out.Rows, out.Pictures = append(out.Rows, cells), append(out.Pictures, r.pictures(img, one))
			}
		}
	}
	return out, nil
}

// columns lists those worth showing. The script hides any that is empty.
func (r contents) columns() []string {
	columns := []string{"file"}
	for _, name := range []string{"page", "channel", "z", "time", "region"} {
		if len(distinct(r.folders, name)) > 1 {
			columns = append(columns, name)
		}
	}
	for _, f := range r.folders {
		for _, name := range f.header {
			isMeasure := slices.ContainsFunc(measures, func(m measure) bool { return m.name == name && m.usual })
			isLabel := name == "unit" || data.NamesConditions([]string{name})
			if (isMeasure || isLabel) && !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return append(columns, "error")
}

// pooled gives each page one row, which holds the means of its regions that have a result.
func pooled(rows []row) (pages []row, err error) {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].get("page") == rows[0].get("page") {
			n++
		}
		measured := Options{}.chosen(rows[:n])
		page := rows[0]
		if n > 1 && len(measured) > 0 {
			page = row{folder: page.folder, cells: slices.Clone(measured[0].cells)}
			page.set("region", fmt.Sprintf("mean of %d, of %d", len(measured), n))
			for _, m := range measures {
				mean, err := m.meanOf(measured)
				if err != nil {
					return nil, err
				}
				page.set(m.name, digits(mean, 4).String())
			}
		}
		pages, rows = append(pages, page), rows[n:]
	}
	return pages, nil
}

func (r row) set(column, text string) {
	if i, there := r.folder.columns[column]; there {
		r.cells[i] = text
	}
}

// pictureNames end the names of the pictures that stand in a row.
var pictureNames = []string{"image", "map", "regions", "histogram"}

// pictures gives the addresses of a row's pictures. Where no copy of the image was saved, a browser may be able to
// show the image itself.
func (r contents) pictures(img *image, of row) []string {
	addresses := make([]string, len(pictureNames))
	for i, word := range pictureNames {
		if name := of.output(word, ".png"); name != "" {
			addresses[i] = r.address(filepath.Join(img.folder.home, name))
		}
	}
	shown := []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"}
	if addresses[0] == "" && of.get("error") == "" && slices.Contains(shown, strings.ToLower(path.Ext(img.path))) {
		addresses[0] = r.address(filepath.FromSlash(img.path))
	}
	return addresses
}
