package recipes

import (
	"strconv"

	"github.com/striate/striate/graph"
)

const channelKey = "channel"

// Save is [graph.Save] for a model that learned from one channel of its images,
// which the file then names. Channel 0 is all of them.
func Save(m graph.Model, path string, channel int) error {
	f, err := graph.Pack(m)
	if err != nil {
		return err
	}
	if channel > 0 {
		f.Metadata[channelKey] = strconv.Itoa(channel)
	}
	return f.Write(path)
}

// Channel is the one that [Save] was given, for a data.Reader.
func Channel(f *graph.File) int {
	channel, _ := strconv.Atoi(f.Metadata[channelKey])
	return max(channel, 0)
}
