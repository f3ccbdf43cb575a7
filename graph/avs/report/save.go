package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/output"
)

const (
	testsFile   = "comparison.csv"
	testsHeader = "measure,test,unit,first,second,n_first,n_second,centre_first,centre_second," +
		"effect,low,high,level,statistic,p,p_holm"
	unitsHeader = "group,unit,images"
)

// A file is one to write into a folder.
type file struct {
	name  string
	start string // a pattern that tells a text file of ours from a user's; "" for a picture
	write func(io.Writer) error
}

// writeAll writes nothing if any of the files would replace one that is not ours.
func writeAll(dir string, files ...file) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		err := output.CheckText(path, f.start)
		if f.start == "" {
			err = output.Check(path)
		}
		if err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := atomicfile.Write(filepath.Join(dir, f.name), f.write); err != nil {
			return err
		}
	}
	return nil
}

// Save writes into a folder the tests as comparison.csv, each unit's values as comparison-units.csv, the figure as
// comparison.svg and comparison.png, and report.html.
func (c *Comparison) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	home, err := output.RealPath(dir)
	if err != nil {
		return err
	}
	figure, r := c.Figure(), contents{home: home, folders: c.folders, comparison: c}
	return writeAll(dir,
		file{testsFile, "^" + testsHeader + "\n", c.writeTests},
		file{"comparison-units.csv", "^" + unitsHeader + `[\w,]*` + "\n", c.writeUnits},
		file{"comparison.svg", "", figure.WriteSVG},
		file{"comparison.png", "", figure.WritePNG},
		file{reportFile, reportStart, r.write},
	)
}

func (c *Comparison) writeTests(w io.Writer) error {
	rows := [][]string{strings.Split(testsHeader, ",")}
	for _, t := range c.Tests {
		pair := make([]string, 6) // empty in a test among all the groups
		if len(t.Groups) == 2 {
			for i := range 2 {
				pair[i], pair[2+i] = cell.Text(t.Groups[i]), fmt.Sprint(t.N[i])
				pair[4+i] = digits(t.Centres[i], 6).String()
			}
		}
		row := append([]string{t.Measure, t.Name, t.Unit}, pair...)
		for _, x := range []float64{t.Effect, t.Low, t.High, t.Level} {
			row = append(row, digits(x, 6).String())
		}
		rows = append(rows, append(row, fmt.Sprint(t.Statistic), fmt.Sprint(t.P), fmt.Sprint(t.Holm)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (c *Comparison) writeUnits(w io.Writer) error {
	rows := [][]string{strings.Split(unitsHeader, ",")}
	for _, m := range c.measures {
		rows[0] = append(rows[0], m.name)
	}
	for _, g := range c.Groups {
		for _, u := range g.Units {
			row := []string{cell.Text(g.Name), cell.Text(u.Name), fmt.Sprint(u.Images)}
			for _, m := range c.measures {
				row = append(row, cell.Number(u.Values[m.name]).String())
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// command gives the options as the command takes them.
func (c *Comparison) command() string {
	o, words := c.options, []string{"striate", "compare"}
	for _, flag := range [][2]string{
		{"-conditions", o.Conditions}, {"-by", o.By}, {"-control", o.Control},
		{"-measures", strings.Join(o.Measures, ",")}, {"-region", o.Region}, {"-channel", cell.Count(o.Channel)},
	} {
		if flag[1] != "" {
			words = append(words, flag[0], cell.ShellWord(flag[1]))
		}
	}
	for _, f := range c.folders {
		words = append(words, cell.ShellWord(cell.Path(f.dir)))
	}
	return strings.Join(words, " ")
}
