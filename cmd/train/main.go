// Command train is `striate train`.
package main

import (
	"os"

	"github.com/striate/striate/cmd/cli"
	"github.com/striate/striate/train/recipes"
)

func main() {
	os.Exit(cli.Main(recipes.Default(), append([]string{"train"}, os.Args[1:]...), os.Stdin, os.Stdout, os.Stderr))
}
