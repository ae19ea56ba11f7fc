package files

import (
	"context"
	"fmt"
	"os"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// stats opens no file. It gives a mode as git would store it.
func stats(ctx context.Context, q probe.Question, out *listing.Writer) error {
	tree := under(q.Path)
	for _, rel := range probe.List(q.Input).Items() {
		kind, err := tree.kind(rel)
		text := ""
		if err == nil && kind == listing.File {
			text, err = modeAndSize(q.Path + "/" + rel)
		}
		if err != nil {
			out.Deny(rel, err)
		} else {
			out.Add(kind, text)
		}
	}
	return ctx.Err()
}

func modeAndSize(name string) (string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	}
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	return fmt.Sprint(mode, " ", info.Size()), nil
}
