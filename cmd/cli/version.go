package cli

import (
	"fmt"
	"runtime"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/version"
)

func versionVerb(c *command) func([]string) error {
	return func([]string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		record := map[string]any{
			"version": version.String(), "format": graph.Version,
			"go": runtime.Version(), "platform": platform, "kernels": kernels(),
		}
		return c.print(record, fmt.Sprintf("striate %s, model format %v, %s %s, %s kernels",
			version.String(), graph.Version, runtime.Version(), platform, kernels()))
	}
}

func kernels() string {
	if kernel.HasBFloat16() {
		return kernel.Name() + "+BF16"
	}
	return kernel.Name()
}
