// Package files answers the questions about the file system and about running processes.
// It starts no process and writes no file. Each answer is a list of records, in the format of package listing.
package files

import (
	"context"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// fileTable has every question that this package answers.
var fileTable = map[probe.Op]fileOp{
	probe.Resolve:   resolve,
	probe.Kinds:     kinds,
	probe.Entries:   entries,
	probe.Read:      read,
	probe.Walk:      walk,
	probe.Index:     index,
	probe.Frontier:  frontier,
	probe.Blobs:     blobs,
	probe.Measure:   measure,
	probe.Settings:  settings,
	probe.Lock:      lock,
	probe.Processes: processes,
	probe.Alive:     alive,
	probe.Clock:     clock,
	probe.Identity:  identities,
	probe.Explore:   explore,
	probe.Spares:    spares,
	probe.Mounts:    mounts,
	probe.Stats:     stats,
	probe.Changed:   changed,

	probe.Modified:     modified,
	probe.LastWrites:   lastWrites,
	probe.Fingerprints: fingerprints,
	probe.RefFiles:     refFiles,
	probe.PrePush:      prePush,

	probe.Repositories: repositories,
	probe.Reading:      refuseReading,
	probe.Links:        links,
	probe.Mentions:     mentions,
	probe.Fates:        fates,
	probe.Trash:        trashEntry,
}

// A fileOp writes its findings to out. An error voids the whole answer.
type fileOp func(ctx context.Context, q probe.Question, out *listing.Writer) error

// Answer returns when ctx ends even if the probe has not, since a read from a dead mount cannot be interrupted.
func Answer(ctx context.Context, q probe.Question) (string, error) {
	op, ok := fileTable[q.Op]
	if !ok {
		return "", fmt.Errorf("unknown question %q", q.Op)
	}
	var out listing.Writer
	done := make(chan error, 1)
	go func() { done <- op(ctx, q, &out) }()
	select {
	case err := <-done:
		if err != nil {
			return "", err
		}
		return out.End(), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
