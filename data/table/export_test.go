package table_test

import (
	"strings"
	"testing"

	"github.com/striate/striate/data/table"
)

func TestCSVKeepsNumbersAndDisarmsFormulas(t *testing.T) {
	tab := table.New("@key", "value")
	tab.Add("=1+1", "-1.5e-3")
	tab.Add(`a,"b"`, "-1+A1")
	if got, want := tab.CSV(), "'@key,value\n'=1+1,-1.5e-3\n\"a,\"\"b\"\"\",'-1+A1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLaTeXKeepsTextAsText(t *testing.T) {
	tab := table.New("min_steps", "right (%)")
	tab.Add(`[1] \input{x} & $y$`, "9 ± 1")
	for _, want := range []string{
		`\begin{tabular}{ll}`, `min\_steps & right (\%) \\`, `{[}1] \textbackslash{}input\{x\} \& \$y\$ & 9 $\pm$ 1 \\`,
	} {
		if !strings.Contains(tab.LaTeX(), want) {
			t.Errorf("no %s in %s", want, tab.LaTeX())
		}
	}
}
