package cnn

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
)

// MapStages implements [probe.Mapper]: a stage of [rows, columns, channels] becomes a map for each channel.
func (m *Model) MapStages(_ *data.Image, stages probe.Stages) (probe.Stages, error) {
	for i, s := range stages {
		if len(s.Axes) != 3 {
			continue
		}
		rows, columns, channels := len(s.Axes[0].Labels), len(s.Axes[1].Labels), len(s.Axes[2].Labels)
		channelMap := func(c int) []float32 {
			cells := make([]float32, rows*columns)
			for j := range cells {
				cells[j] = s.Unit(j*channels + c)[0]
			}
			return cells
		}
		axes := []probe.Axis{probe.Numbered("channel", channels)}
		stages[i] = probe.Stage{Path: s.Path, Axes: axes, Width: columns, Height: rows, Unit: channelMap}
	}
	return stages, nil
}
