package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/cell"
)

const summaryFile = "summary.csv"

// commonHeader is how the summary's header starts, whatever the model.
var commonHeader = []string{"file", "page", "region", "output", "error"}

// A mapRow is the result for one region of one page. It has one of the two kinds, or an error.
type mapRow struct {
	page
	Region string `json:"region,omitempty"`
	*orientationRow
	*saccadeRow
	Output string `json:"output"`
	err    error
}

type orientationRow struct {
	Angle      number    `json:"angle"`
	Dispersion number    `json:"dispersion"`
	Order      number    `json:"order_parameter"`
	Coherency  number    `json:"coherency"`
	Energy     number    `json:"energy"`
	Pixels     int       `json:"pixels"`
	Peaks      []mapPeak `json:"peaks"`
}

type mapPeak struct {
	Angle number `json:"angle"`
	Share number `json:"share"`
}

func orientationRowOf(s orientation.Summary, signed bool) *orientationRow {
	r := new(orientationRow)
	angle := func(degrees float64) number {
		if signed {
			degrees = orientation.Signed(degrees)
		}
		return rounded(degrees, 2)
	}
	r.Angle, r.Dispersion, r.Order = angle(s.Angle), rounded(s.Dispersion, 2), rounded(s.Order, 4)
	r.Coherency, r.Energy, r.Pixels, r.Peaks = rounded(s.Coherency, 4), precise(s.Energy), s.Pixels, []mapPeak{}
	for _, p := range s.Peaks {
		r.Peaks = append(r.Peaks, mapPeak{angle(p.Angle), rounded(p.Share, 4)})
	}
	return r
}

func (r mapRow) String() string {
	if r.saccadeRow != nil {
		return r.page.String() + "\t" + r.text()
	}
	var peaks []string
	for _, p := range r.Peaks {
		peaks = append(peaks, fmt.Sprintf("%.1f (%.0f%%)", float64(p.Angle), 100*float64(p.Share)))
	}
	orNull := func(n number) string { return cmp.Or(n.String(), "null") }
	return fmt.Sprintf("%s\t%s\tangle %s\tdispersion %s\torder %s\tpeaks %s",
		r.page, printable(r.Region), orNull(r.Angle), orNull(r.Dispersion), orNull(r.Order), cmp.Or(strings.Join(peaks, ", "), "none"))
}

// writeSummary keeps the earlier rows that these do not replace, and gives every row as many pairs of peak columns as any needs.
func (f *mapFolder) writeSummary(rows []mapRow) error {
	header, fixed, table, mapped := f.listed[0], len(f.header), make([][]string, len(rows)), map[string]bool{}
	for i, r := range rows {
		table[i] = append(r.cells(), cell.Text(r.Region), cell.Path(r.Output), "")
		mapped[table[i][0]] = true
		if r.err != nil {
			table[i][len(table[i])-1] = cell.Text(r.err.Error())
			continue
		} else if r.saccadeRow != nil {
			table[i] = append(table[i], r.columns()...)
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
	table = append(slices.DeleteFunc(f.listed[1:], func(row []string) bool { return mapped[row[0]] || f.taken[outputOf(row)] }), table...)
	for i, row := range table {
		table[i] = append(row, make([]string, len(header)-len(row))...)
	}
	return atomicfile.Write(filepath.Join(f.dir, summaryFile), func(w io.Writer) error {
		return csv.NewWriter(w).WriteAll(append([][]string{header}, table...))
	})
}
