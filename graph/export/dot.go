package export

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// The fills of a stage with parameters, and of an input.
const blue, yellow = `"#dbe9f6"`, `"#fdf0d5"`

// writeDOT draws the stages for one small image, each with its parameters and the shape that it gives.
func writeDOT(w io.Writer, m graph.Model) error {
	const side = 128
	spec, f := m.Spec(), new(graph.Features)
	// The features serve only to size an input that varies in length. A model that refuses the image has none.
	_ = m.Encode(data.NewImage(side, side, 3), f)
	t, err := newTrace(m, len(f.Floats))
	if err != nil {
		return fmt.Errorf("the model %s cannot be drawn: %w", spec.Name, err)
	}
	all := stages(t, m.Params())

	examples, input := fmt.Sprintf("images of %d × %[1]d", side), "<b>image</b>"
	if columns := spec.Columns(); columns != nil {
		examples, input = "rows", "<b>row</b><br/>"+names(columns)
	}

	var b strings.Builder
	fmt.Fprintf(&b, `digraph model {
	graph [label=<<b>%s</b>: %d weights; shapes are for N %s>]
	graph [labelloc=t, fontname=Helvetica, ranksep=0.3]
	node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, color=gray40, margin="0.12,0.07"]
	edge [color=gray40, arrowsize=0.7]
	image [label=<%s>, fillcolor=white]
`, label(spec.Name), graph.CountParams(m.Params()), examples, input)
	for i, s := range all {
		fill, rows := "gray94", []string{"<b>" + label(s.name) + "</b>"}
		for _, p := range s.params {
			fill = blue
			rows = append(rows, label(strings.TrimPrefix(p.Path, s.name+"/"))+" "+lengths(p.Value.Shape()))
		}
		if i == len(all)-1 {
			fill, rows = "white", append(rows, names(spec.Classes))
		} else if s.output != nil {
			shape := lengths(s.output.Shape())
			if t.perImage[s.output] && s.output.Shape()[0] == batch {
				shape = strings.Replace(shape, fmt.Sprint(batch), "N", 1)
			}
			rows = append(rows, "→ "+shape)
		}
		if slices.Contains(t.Inputs, s.output) {
			fill = yellow
			fmt.Fprintf(&b, "\timage -> %d [style=dashed]\n", i)
		}
		fmt.Fprintf(&b, "\t%d [label=<%s>, fillcolor=%s]\n", i, strings.Join(rows, "<br/>"), fill)
		for _, from := range s.from {
			fmt.Fprintf(&b, "\t%d -> %d\n", slices.Index(all, from), i)
		}
	}
	_, err = io.WriteString(w, b.String()+"}\n")
	return err
}

func lengths(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }

func names(all []string) string {
	const most = 10
	text := label(strings.Join(all[:min(len(all), most)], ", "))
	if len(all) > most {
		text += fmt.Sprintf(" and %d more", len(all)-most)
	}
	return text
}

// label keeps text from being read as markup, or as one of Graphviz's escapes, such as \N.
func label(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	return strings.ReplaceAll(html.EscapeString(text), `\`, `\\`)
}
