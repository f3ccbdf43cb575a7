package avs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/striate/striate/data"
)

// shared returns the path of a real image that is kept outside the repository, or skips the test.
func shared(t testing.TB, name string) string {
	path := filepath.Join("../../../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

func photos(t testing.TB) data.Source {
	return must(data.DefaultReader().List(shared(t, "elongated/angles.csv")))
}
