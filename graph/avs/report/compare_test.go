package report_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/graph/avs/report"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// summarise writes a summary. Each row is a file, and then its cells for the columns.
func summarise(t testing.TB, dir, columns string, rows ...string) {
	t.Helper()
	text := "source,file," + columns + "\n"
	for _, row := range rows {
		file, _, _ := strings.Cut(row, ",")
		text += "../" + file + "," + row + "\n"
	}
	write(t, filepath.Join(dir, "summary.csv"), text)
}

// twoGroups maps four images of each, in a new working directory. The control's angles lie on both sides of 0.
func twoGroups(t *testing.T) {
	t.Chdir(t.TempDir())
	summarise(t, "maps", "angle,order_parameter,error",
		"in/ctrl/a.tif,178,0.1,", "in/ctrl/b.tif,2,0.2,", "in/ctrl/x/c.tif,176,0.3,", "in/ctrl/x/d.tif,4,0.4,",
		"in/drug/a.tif,28,0.6,", "in/drug/f.tif,32,0.7,", "in/drug/g.tif,29,0.8,", "in/drug/h.tif,31,0.9,",
		"typo.tif,,,no such file")
}

func compare(t *testing.T, o report.Options, dirs ...string) *report.Comparison {
	t.Helper()
	c, err := report.Compare(o, dirs...)
	check(t, err)
	return c
}

// sizes lists the groups, each with its number of units.
func sizes(c *report.Comparison) string {
	var groups []string
	for _, g := range c.Groups {
		groups = append(groups, fmt.Sprint(g.Name, ":", len(g.Units)))
	}
	return strings.Join(groups, " ")
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-6 }

func TestSubfoldersAreCompared(t *testing.T) {
	twoGroups(t)
	c := compare(t, report.Options{}, "maps", "./maps/")
	if sizes(c) != "ctrl:4 drug:4" || len(c.Tests) != 2 || !strings.Contains(c.Notes[0], "typo.tif") {
		t.Fatalf("%s, %v\n%v", sizes(c), c.Notes, c.Table())
	}
	// Of the 70 ways to choose four of eight, two part the groups.
	order, angle := c.Tests[0], c.Tests[1]
	if !near(order.P, 2.0/70) || !near(order.Effect, 0.5) || !near(order.Low, 0.2) || !near(order.High, 0.8) {
		t.Errorf("%+v", order)
	}
	if !near(angle.P, 2.0/70) || !near(angle.Effect, 30) || angle.Centres[0] != 0 || angle.Low < 20 || angle.High > 40 {
		t.Errorf("%+v", angle)
	}
}

func TestCellsAndPagesAreNotUnits(t *testing.T) {
	t.Chdir(t.TempDir())
	var rows []string
	for image, file := range []string{"a/1.tif", "a/2.tif", "b/1.tif", "b/2.tif"} {
		for i := range 100 {
			angle, order := 1+178*(i%2), float64(image+i%2)/10
			rows = append(rows, fmt.Sprintf("%s,%d,cell%d,%d,%v,", file, 1+i/50, i%50, angle, order))
		}
		rows = append(rows, file+",1,band,90,1,0")
	}
	summarise(t, "maps", "page,region,angle,order_parameter,distance_from", rows...)
	c := compare(t, report.Options{}, "maps")
	values, p := c.Groups[1].Units[0].Values, c.Tests[0].P
	if sizes(c) != "a:2 b:2" || !near(p, 1.0/3) || values["order_parameter"] != 0.25 || values["angle"] != 0 {
		t.Errorf("%v\n%v", values, c.Table())
	}
	if c = compare(t, report.Options{Region: "ba*"}, "maps"); c.Groups[0].Units[0].Values["angle"] != 90 {
		t.Errorf("%+v", c.Groups)
	}
}

func TestConditionsNameImagesInManyWays(t *testing.T) {
	twoGroups(t)
	write(t, "sheets/c.csv", "file,condition,sample\n"+
		"DRUG\\A.TIF,treated,1\nf,treated,1\n../in/drug/g.tif,treated,2\n"+
		"in/ctrl/a.tif,sham,1\nb.tif,sham,2\nctrl/x/,sham,3\n")
	c := compare(t, report.Options{Conditions: "sheets/c.csv"}, "maps")
	first := c.Groups[0].Units[0]
	if sizes(c) != "treated:2 sham:3" || c.Unit != "sample" || first.Images != 2 || first.Values["angle"] != 30 {
		t.Errorf("%s: %+v", sizes(c), first)
	}
	if !strings.Contains(c.Notes[0], "h.tif") {
		t.Error(c.Notes)
	}
}

func TestASampleColumnInTheSummaryIsTheUnit(t *testing.T) {
	t.Chdir(t.TempDir())
	summarise(t, "maps", "angle,Sample", "a/1.tif,1,m1", "a/2.tif,2,m1", "b/1.tif,3,m2", "b/2.tif,4,m3")
	if c := compare(t, report.Options{}, "maps"); sizes(c) != "a:1 b:2" {
		t.Error(sizes(c))
	}
}

func TestFoldersOfResultsAreGroups(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, dir := range []string{"low", "high", "sham"} {
		summarise(t, dir, "angle,coherency",
			fmt.Sprintf("%d-1.tif,5,0.%[1]d1", i), fmt.Sprintf("%d-2.tif,,0.%[1]d2", i))
	}
	c := compare(t, report.Options{Control: "sham", Measures: []string{"coherency"}}, "low", "high", "sham")
	if sizes(c) != "sham:2 low:2 high:2" || len(c.Tests) != 3 || c.Tests[0].Name != "kruskal-wallis" ||
		!slices.Equal(c.Tests[2].Groups, []string{"sham", "high"}) || !near(c.Tests[2].Holm, 2.0/3) {
		t.Errorf("%s\n%v", sizes(c), c.Table())
	}
	if c = compare(t, report.Options{}, "low", "high"); !slices.Equal(c.Tests[0].N, []int{1, 1}) {
		t.Errorf("an image without an angle was counted: %+v", c.Tests[0])
	}
}

// writeHistograms writes some, by name, that each hold one angle.
func writeHistograms(t *testing.T, peaks map[string]int) {
	for name, peak := range peaks {
		text := "angle_deg,share\n"
		for angle := -89; angle <= 90; angle++ {
			text += fmt.Sprintf("%d,%d\n", angle, map[bool]int{true: 1}[angle == peak])
		}
		write(t, "maps/"+name+".csv", text)
	}
}

func TestHistogramsWeighUnitsEqually(t *testing.T) {
	t.Chdir(t.TempDir())
	summarise(t, "maps", "output,angle", "a/1.tif,p,10", "a/1.tif,q,10", "a/2.tif,r,170", "b/1.tif,s,90")
	writeHistograms(t, map[string]int{"p-histogram": 10, "q-histogram": 10, "r-histogram": -10, "s-histogram": 90})
	if h := compare(t, report.Options{}, "maps").Groups[0].Histogram; len(h) != 180 || h[10] != 0.5 || h[170] != 0.5 {
		t.Error(h)
	}
}

func TestASortedSummaryKeepsItsHistograms(t *testing.T) {
	t.Chdir(t.TempDir())
	summarise(t, "maps", "output,region,number,area,angle,flags",
		"a/1.tif,p,cell,,9,30,map", "a/1.tif,p,right,2,,20,map", "a/1.tif,p,left,1,,10,map",
		"b/1.tif,p,left,1,,10,map", "b/1.tif,p,cell,,9,30,map")
	writeHistograms(t, map[string]int{"p-histogram1": 10, "p-histogram2": 20, "p-histogram": 30})
	if h := compare(t, report.Options{Region: "left"}, "maps").Groups[0].Histogram; h[10] != 1 {
		t.Error(h)
	}
	if h := compare(t, report.Options{}, "maps").Groups[1].Histogram; h[10] != 0.5 || h[30] != 0.5 {
		t.Error(h)
	}
	if h := compare(t, report.Options{Region: "cell"}, "maps").Groups[0].Histogram; h != nil {
		t.Error("one cell was given the histogram of all:", h)
	}
}

// The longest lengths are the ones that are missing: without them, a would seem shorter than b.
func TestHalfLengthsThatAreTooLongToMeasure(t *testing.T) {
	t.Chdir(t.TempDir())
	rows := []string{"a/1.tif,1,5", "a/2.tif,,", "b/1.tif,1,8", "b/2.tif,1,9"}
	summarise(t, "whole", "angle,half_length", rows...)
	summarise(t, "cut", "angle,half_length", append(rows, "a/3.tif,1,", "a/4.tif,1,")...)
	if c := compare(t, report.Options{}, "whole"); len(c.Tests) != 2 {
		t.Error(c.Table())
	}
	for _, measures := range [][]string{nil, {"half_length"}} {
		c := compare(t, report.Options{Measures: measures}, "cut")
		tested := c.Tests[len(c.Tests)-1].Measure == "half_length"
		if tested != (measures != nil) || !strings.Contains(c.Notes[0], "2 of the 6") {
			t.Error(c.Notes, c.Table())
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	twoGroups(t)
	summarise(t, "one", "angle", "in/ctrl/a.tif,1", "in/ctrl/z.tif,2")
	summarise(t, "stains", "angle,channel", "a/1.tif,1,1", "a/1.tif,2,2", "b/1.tif,1,1")
	summarise(t, "edited", "angle", "a/1.tif,1", "b/1.tif,n/a")
	summarise(t, "mice", "angle,sample", "m/1.tif,1,m1")
	sheet := func(name, rows string) report.Options {
		write(t, name, "file,condition\n"+rows)
		return report.Options{Conditions: name}
	}
	for _, c := range []struct {
		options    report.Options
		dirs, want string
	}{
		{report.Options{}, ".", "has no summary.csv"},
		{report.Options{}, "one", "one group"},
		{report.Options{}, "maps one", "not independent"},
		{report.Options{}, "maps mice", "names no samples"},
		{report.Options{}, "stains", "-channel"},
		{report.Options{}, "edited", `line 3: angle is "n/a"`},
		{report.Options{Control: "sham"}, "maps", "ctrl"},
		{report.Options{Measures: []string{"order"}}, "maps", "order_parameter"},
		{sheet("either.csv", "a.tif,x\nb.tif,y"), "maps", `line 2: "a.tif" could be`},
		{sheet("twice.csv", "b.tif,x\nb.tif,y"), "maps", "lines 2 and 3"},
		{sheet("micro.csv", "b.tif,1 \u00b5M\nf.tif,1 \u03bcM."), "maps", "spell each condition one way"},
		{sheet("typo.csv", "b.tif,x\nff.tif,y"), "maps", `line 3: no mapped image is called "ff.tif"`},
	} {
		_, err := report.Compare(c.options, strings.Fields(c.dirs)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if c := compare(t, report.Options{Channel: 1}, "stains"); c.Groups[0].Units[0].Values["angle"] != 1 {
		t.Errorf("%+v", c.Groups)
	}
}

func TestSaveReplacesOnlyItsOwnFiles(t *testing.T) {
	twoGroups(t)
	write(t, "c.csv", "folder,condition\nctrl,=1+1\ndrug,<b>")
	c := compare(t, report.Options{Conditions: "c.csv"}, "maps")
	check(t, c.Save("maps"))
	check(t, c.Save("maps"))
	if text := read(t, "maps/comparison.csv"); !strings.Contains(text, "image,'=1+1,<b>,4,4,0.25,0.75,0.5,0.2,0.8,") {
		t.Error(text)
	}
	if strings.Contains(read(t, "maps/comparison.svg")+read(t, "maps/report.html"), "<b>") {
		t.Error("a group's name became markup")
	}
	check(t, report.Write("maps"))
	if !strings.Contains(read(t, "maps/report.html"), "compare again") {
		t.Error("the subfolders took the place of the conditions")
	}
	write(t, "maps/report.html", "mine")
	if c.Save("maps") == nil || report.Write("maps") == nil || read(t, "maps/report.html") != "mine" {
		t.Error("a user's page was not refused")
	}
}

func FuzzSummary(f *testing.F) {
	f.Add("file,source,angle,error\na,../a/1,3,\nb,/b/1,4,\n")
	f.Add("file,angle,sample,unit,half_length\na/1,3,x,px,1\nb/1,4,y,µm,2\n")
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "summary.csv"), text)
		if c, err := report.Compare(report.Options{}, dir); err == nil {
			for _, test := range c.Tests {
				if !(0 <= test.P && test.P <= 1) {
					t.Errorf("%+v", test)
				}
			}
		}
	})
}
