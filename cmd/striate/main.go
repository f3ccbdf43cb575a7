// Command striate trains and runs models of the early visual system. Run it
// with no arguments for its verbs.
package main

import (
	"os"

	"github.com/striate/striate/cmd/cli"
	"github.com/striate/striate/train/recipes"
)

func main() { os.Exit(cli.Main(recipes.Default(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
