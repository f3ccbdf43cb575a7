package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
)

func versionVerb(c *command) func([]string) error {
	return func([]string) error {
		version := "(devel)"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
			version = info.Main.Version // the tag or commit, which the go command takes from git
		}
		platform := runtime.GOOS + "/" + runtime.GOARCH
		record := map[string]any{
			"version": version, "format": graph.Version,
			"go": runtime.Version(), "platform": platform, "kernels": kernel.Name(),
		}
		return c.print(record, fmt.Sprintf("striate %s, model format %v, %s %s, %s kernels",
			version, graph.Version, runtime.Version(), platform, kernel.Name()))
	}
}
