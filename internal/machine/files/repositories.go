package files

import (
	"context"
	"errors"
	"path"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// repositories keeps the names of all other directories out of the transcript,
// since a search may cover a whole home directory.
func repositories(ctx context.Context, q probe.Question, out *listing.Writer) error {
	var all listing.Writer
	q.Args += probe.ListOf("dirs", "caches")
	if err := walk(ctx, q, &all); err != nil {
		return err
	}
	records, err := listing.Parse(all.End())
	for _, r := range records {
		switch {
		case r.Kind == listing.Denied:
			out.Deny(r.Text, errors.New(r.Cause))
		case r.Kind == listing.Repo, r.Kind == listing.Dir && path.Base(path.Join(q.Path, r.Text)) == "objects":
			out.Add(r.Kind, r.Text)
		}
	}
	return err
}

func refuseReading(context.Context, probe.Question, *listing.Writer) error {
	return errors.New("only a search can read a whole repository")
}
