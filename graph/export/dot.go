package export

import (
	"fmt"
	"html"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/op"
	"github.com/striate/striate/layers"
)

// A stage is one box of the drawing: an input, a node that the model named, or
// a layer, which is the ops that read the parameters of one folder.
type stage struct {
	name   string
	last   *G.Node
	params []*layers.Param
	from   []*stage
}

// stages groups a graph's nodes, and returns the groups in order.
func stages(t trace, params []*layers.Param) (all []*stage) {
	param := map[*G.Node]*layers.Param{}
	for _, p := range params {
		param[p.Node(t.Graph)] = p
	}
	named, behind := map[string]*stage{}, map[*G.Node][]*stage{} // behind a node are the nearest stages that feed it
	for _, x := range t.nodes {
		var reads []*layers.Param
		for _, in := range op.Children(x) {
			if behind[x] = union(behind[x], behind[in]); param[in] != nil {
				reads = append(reads, param[in])
			}
		}
		name, ok := pathOf(x)
		if ok = ok && (t.varies[x] || len(op.Children(x)) > 0); !ok && len(reads) == 0 {
			continue
		} else if !ok {
			name = layerOf(reads[0].Path)
		}
		s := named[name]
		if s == nil {
			s = &stage{name: name}
			named[name], all = s, append(all, s)
		}
		s.last, s.params, s.from = x, union(s.params, reads), union(s.from, behind[x])
		behind[x] = []*stage{s}
	}
	out := t.nodes[len(t.nodes)-1]
	return append(all, &stage{name: "readout", from: behind[out]})
}

// layerOf is a parameter's folder, two deep at most.
func layerOf(param string) string {
	parts := strings.Split(param, "/")
	return path.Join(parts[:max(1, min(2, len(parts)-1))]...)
}

func union[T comparable](set, more []T) []T {
	for _, x := range more {
		if !slices.Contains(set, x) {
			set = append(set, x)
		}
	}
	return set
}

// writeDOT draws the stages for one small image, each with its parameters and the shape that it gives.
func writeDOT(w io.Writer, m graph.Model) error {
	const side, batch = 128, 2
	spec, f := m.Spec(), new(graph.Features)
	if err := m.Encode(data.NewImage(side, side, 3), f); err != nil {
		return err
	}
	t := newTrace(m, graph.Shape{Batch: batch, Floats: len(f.Floats)})
	wider := newTrace(m, graph.Shape{Batch: batch + 1, Floats: len(f.Floats)})
	all := stages(t, m.Params())

	var b strings.Builder
	fmt.Fprintf(&b, `digraph model {
	graph [label=<<b>%s</b>: %d weights; shapes are for N images of %d × %[3]d>, labelloc=t, fontname=Helvetica, ranksep=0.3]
	node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, color=gray40, margin="0.1,0.04"]
	edge [color=gray40, arrowsize=0.7]
	image [label=<<b>image</b>>, fillcolor=white]
`, label(spec.Name), graph.CountParams(m.Params()), side)
	for i, s := range all {
		fill, rows := "gray94", []string{"<b>" + label(s.name) + "</b>"}
		for _, p := range s.params {
			fill, rows = `"#dbe9f6"`, append(rows, label(strings.TrimPrefix(p.Path, s.name+"/"))+" "+lengths(p.Value.Shape()))
		}
		if s.last == nil {
			fill, rows = "white", append(rows, classes(spec.Classes))
		} else if path, _ := pathOf(s.last); path == s.name {
			shape := lengths(s.last.Shape())
			if t.varies[s.last] && wider.nodes[slices.Index(t.nodes, s.last)].Shape()[0] == batch+1 {
				shape = strings.Replace(shape, fmt.Sprint(batch), "N", 1)
			}
			rows = append(rows, "→ "+shape)
		}
		if slices.Contains(t.Inputs, s.last) {
			fill = `"#fdf0d5"`
			fmt.Fprintf(&b, "\timage -> %d [style=dashed]\n", i)
		}
		fmt.Fprintf(&b, "\t%d [label=<%s>, fillcolor=%s]\n", i, strings.Join(rows, "<br/>"), fill)
		for _, from := range s.from {
			if from != s {
				fmt.Fprintf(&b, "\t%d -> %d\n", slices.Index(all, from), i)
			}
		}
	}
	_, err := io.WriteString(w, b.String()+"}\n")
	return err
}

func lengths(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }

func classes(names []string) string {
	const most = 10
	text := label(strings.Join(names[:min(len(names), most)], ", "))
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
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
