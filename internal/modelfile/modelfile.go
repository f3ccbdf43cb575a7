// Package modelfile restores a model as its own type. It stands apart from graph
// because notebooks cannot import a package that exports generics.
package modelfile

import "github.com/striate/striate/graph"

// Restore is [graph.File.Restore] for a typed constructor, which is given the
// file's settings laid over s.
func Restore[S any, M graph.Model](
	f *graph.File, name string, s S, build func(S, []string, uint64) (M, error),
) (none M, err error) {
	m, err := f.Restore(name, &s, func(classes []string) (graph.Model, error) { return build(s, classes, 0) })
	if err != nil {
		return none, err
	}
	return m.(M), nil
}
