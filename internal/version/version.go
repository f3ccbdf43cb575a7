// Package version says which striate is running.
package version

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/striate/striate"

// String is the tag or commit, which the go command takes from git, or from go.mod in a program that imports striate.
func String() (version string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module {
				version = m.Version
			}
		}
	}
	return cmp.Or(version, "(devel)")
}
