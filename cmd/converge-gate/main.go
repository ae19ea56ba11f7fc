// Command converge-gate says whether a git checkout holds work that exists nowhere else.
package main

import (
	"os"

	"github.com/converge-gate/converge-gate/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
