package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op"
)

func run(p *graph.Program, batch ...*graph.Features) (first []float32, err error) {
	err = p.Run(batch, func(outputs [][]float32) error {
		first = slices.Clone(outputs[0])
		return nil
	})
	return first, err
}

func floats(x ...float32) *graph.Features { return &graph.Features{Floats: x} }

func TestFeaturesMustBeWhatTheGraphReads(t *testing.T) {
	pair := graph.NewProgram(func(p *graph.Pass) G.Nodes { return G.Nodes{p.Floats("x", 2)} })
	tailed := graph.NewProgram(func(p *graph.Pass) G.Nodes {
		p.Floats("x", 1)
		return G.Nodes{p.Tail("pairs", 2)}
	})
	afterTail := graph.NewProgram(func(p *graph.Pass) G.Nodes { return G.Nodes{p.Tail("rest"), p.Floats("x", 1)} })
	twice := graph.NewProgram(func(p *graph.Pass) G.Nodes { return G.Nodes{p.Floats("x", 1), p.Floats("x", 1)} })
	for _, c := range []struct {
		program *graph.Program
		given   *graph.Features
		want    string
	}{
		{pair, &graph.Features{Bytes: []uint8{1, 2}}, "wrote 2 bytes and 0 floats, but Forward reads 0 bytes and 2"},
		{pair, floats(1), "and 1 floats"},
		{pair, floats(1, 2, 3), "and 3 floats"},
		{tailed, floats(), "tail in items of 2"},
		{tailed, floats(1, 2, 3, 4), "tail in items of 2"},
		{afterTail, floats(1, 2), "after Tail"},
		{twice, floats(1, 2), "two inputs have the name x"},
	} {
		if _, err := run(c.program, c.given); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gave %v, want %q", c.given, err, c.want)
		}
	}
	got, err := run(tailed, floats(9, 1, 2, 3, 4), floats(9, 5, 6), nil)
	if want := []float32{1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0}; err != nil || !slices.Equal(got, want) {
		t.Errorf("the tails are %v, %v", got, err)
	}
}

func TestProgramOnManyGoroutinesAndShapes(t *testing.T) {
	double := graph.NewProgram(func(p *graph.Pass) G.Nodes { return G.Nodes{op.Times(p.Tail("x"), 2)} })
	err := parallel.Try(200, func(i int) error {
		n := 2 + i%5
		got, err := run(double, floats(slices.Repeat([]float32{float32(i)}, n)...))
		if err == nil && !slices.Equal(got, slices.Repeat([]float32{float32(2 * i)}, n)) {
			err = fmt.Errorf("run %d gave %v", i, got)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
