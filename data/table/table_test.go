package table_test

import (
	"fmt"

	"github.com/striate/striate/data/table"
)

func Example() {
	t := table.New("run", "accuracy")
	t.Add("a|<b>", "99%")
	t.Add("two\nlines", "-")
	fmt.Println(t)
	fmt.Println(t.Markdown())
	// Output:
	// run           accuracy
	// a|<b>         99%
	// "two\nlines"  -
	// | run | accuracy |
	// |:--|:--|
	// | a\|\<b\> | 99% |
	// | "two\\nlines" | - |
}
