// Command striate trains and runs models of the early visual system. Run it
// with no arguments for its verbs.
package main

import (
	"os"

	"github.com/striate/striate/cmd/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
