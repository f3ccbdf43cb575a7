// Command train is `striate train`.
package main

import (
	"os"

	"github.com/striate/striate/cmd/cli"
)

func main() {
	os.Exit(cli.Main(append([]string{"train"}, os.Args[1:]...), os.Stdin, os.Stdout, os.Stderr))
}
