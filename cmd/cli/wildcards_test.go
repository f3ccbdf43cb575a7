package cli

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestWildcardsAreExpandedAsOnWindows(t *testing.T) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{"day [1]/a.jpg": {}, "day [1]/B[2].JPG": {}, "day [1]/._a.jpg": {}, "day [1]/c.png": {}}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	for operand, want := range map[string][]string{
		"day [1]/*.jpg":   {"day [1]/B[2].JPG", "day [1]/a.jpg"},
		"DAY*/b[?].jpg":   {"day [1]/B[2].JPG"},
		"day [1]/*.tif":   {"day [1]/*.tif"},
		"day [1]/[c].png": {"day [1]/[c].png"},
	} {
		same := func(got, want string) bool { return filepath.ToSlash(got) == want }
		if got := expandWildcards([]string{operand}); !slices.EqualFunc(got, want, same) {
			t.Errorf("%s gives %q", operand, got)
		}
	}
}
