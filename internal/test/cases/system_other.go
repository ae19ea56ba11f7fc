//go:build !unix

package cases

import (
	"errors"
	"os"
	"os/exec"
)

// Every case is skipped on these systems before it gets this far.

func dropRoot(*exec.Cmd, string) error { return errors.ErrUnsupported }
func flock(*os.File) error             { return errors.ErrUnsupported }
