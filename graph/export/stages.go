package export

import (
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A stage is one box of a drawing: an input, a node that the model named, or
// the ops that read the parameters under one folder.
type stage struct {
	name   string
	output *G.Node // if it was named
	params []*layers.Param
	from   []*stage
}

// stages groups a graph's nodes, without making cycles. The last is the readout.
func stages(t trace, params []*layers.Param) (all []*stage) {
	param, named := map[*G.Node]*layers.Param{}, map[string]bool{}
	for _, p := range params {
		param[p.Node(t.Graph)] = p
	}
	for _, x := range t.nodes {
		name, ok := pathOf(x)
		named[name] = ok && param[x] == nil
	}
	latest := map[string]*stage{}
	behind := map[*G.Node][]*stage{} // the nearest stages that feed a node
	for _, x := range t.nodes {
		next := &stage{name: x.Name()}
		for _, in := range op.Children(x) {
			next.from = union(next.from, behind[in])
			if param[in] != nil {
				next.params = append(next.params, param[in])
			}
		}
		switch {
		case named[next.name]:
			next.output = x
		case len(next.params) == 0:
			behind[x] = next.from
			continue
		default:
			// The nearest folder that is a named stage, or is only two deep.
			next.name = folderOf(next.params[0].Path)
			for !named[next.name] && strings.Count(next.name, "/") > 1 {
				next.name = folderOf(next.name)
			}
		}
		if s := latest[next.name]; s == nil || !s.absorb(next) {
			latest[next.name], all = next, append(all, next)
		}
		behind[x] = []*stage{latest[next.name]}
	}
	for _, s := range all {
		if s.output == nil {
			s.name = commonFolder(s.params)
		}
	}
	return append(all, &stage{name: "readout", from: behind[t.output]})
}

// absorb makes next a part of s, unless another stage lies between them.
func (s *stage) absorb(next *stage) bool {
	others := slices.DeleteFunc(slices.Clone(next.from), func(from *stage) bool { return from == s })
	for i, reached := 0, slices.Clone(others); i < len(reached); i++ {
		if reached[i] == s {
			return false
		}
		reached = union(reached, reached[i].from)
	}
	s.output, s.params, s.from = next.output, union(s.params, next.params), union(s.from, others)
	return true
}

// folderOf drops the last part of a path, if it has several.
func folderOf(path string) string {
	if i := strings.LastIndex(path, "/"); i >= 0 {
		return path[:i]
	}
	return path
}

func commonFolder(params []*layers.Param) string {
	folder := params[0].Path
	for _, p := range params {
		for strings.Contains(folder, "/") && !strings.HasPrefix(p.Path, folder+"/") {
			folder = folderOf(folder)
		}
	}
	return folder
}

func union[T comparable](set, more []T) []T {
	for _, x := range more {
		if !slices.Contains(set, x) {
			set = append(set, x)
		}
	}
	return set
}
