package docs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheGuideQuotesTheExamples(t *testing.T) {
	read := func(path string) string { return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r", "") }
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("extending.md"), -1)
	code := read("extending_test.go") + read("example/main.go")
	for _, block := range blocks {
		if !strings.Contains(code, block[1]) {
			t.Errorf("no example has:\n%s", block[1])
		}
	}
	if len(blocks) == 0 {
		t.Error("the guide has no code")
	}
}
