package lissom

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
)

// MapStages implements [probe.Mapper]: what the sheet sees, its drive and its settled activity.
func (m *Model) MapStages(img *data.Image, _ probe.Stages) (probe.Stages, error) {
	var f graph.Features
	if err := m.Encode(img, &f); err != nil {
		return nil, err
	}
	r := m.Sheet.newResponse()
	r.See(f.Floats)
	r.Settle()
	stage := func(path string, values []float32, side int, axes ...probe.Axis) probe.Stage {
		plane := func(i int) []float32 { return values[i*side*side:][:side*side] }
		return probe.Stage{Path: path, Axes: axes, Width: side, Height: side, Unit: plane}
	}
	return probe.Stages{
		stage(m.source(), f.Floats, m.Sheet.Afferent.Source, probe.Axis{Name: "plane", Labels: m.planes()}),
		stage("v1/drive", r.Drive, m.Side()), stage("v1/activity", r.Activity, m.Side()),
	}, nil
}
