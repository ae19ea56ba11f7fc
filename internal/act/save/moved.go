package save

import (
	"context"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
)

// fetchMoved gets the commits of the branches that have moved since the last fetch, and writes no ref.
// Only those show whether a branch went forward or was forced, perhaps to be rid of a secret.
// It also gets the earlier checkpoints that are no longer here, so that the new ones can follow them.
func (s *store) fetchMoved(ctx context.Context, d *destination, now map[string]string) error {
	branches := slices.Sorted(maps.Keys(d.Has))
	for _, j := range d.jobs {
		branches = append(branches, j.Branch)
	}
	var ids, refs, missing []string
	for _, branch := range branches {
		if id := now[branch]; id != "" {
			ids = append(ids, id)
			refs = append(refs, "refs/heads/"+branch)
		}
	}
	objects, err := s.git.Describe(ctx, ids)
	if err != nil {
		return err
	}
	for i, object := range objects {
		if object.Type == "" {
			missing = append(missing, refs[i])
		}
	}
	for some := range slices.Chunk(missing, mostAtOnce) {
		if err := s.git.Run(ctx, git.Call{Op: git.FetchObjects, Remote: d.readFrom, Revisions: some}); err != nil {
			return err
		}
	}
	return nil
}

// holdForcedOff adds to a screening the commits that a target had at the last fetch, and that no branch has now.
func (s *store) holdForcedOff(ctx context.Context, d *destination, now map[string]string, found screening) error {
	var before []string
	for _, target := range d.Targets {
		if now[target] != "" && now[target] != d.Has[target] {
			before = append(before, d.Has[target])
		}
	}
	// The tracking refs say nothing of another repository that a push URL names.
	if len(before) == 0 || d.readFrom != d.Remote {
		return nil
	}
	span, err := s.spanOf(ctx, before, now)
	if err != nil {
		return err
	}
	dropped, err := read(ctx, s.git, git.Call{Op: git.ListHistory, Input: git.Lines(span)}, parse.History)
	for _, c := range dropped {
		found.held[c.ID] = append(found.held[c.ID], finding.Withheld{Name: words.Short(c.ID), Why: "a forced update took it off a target"})
	}
	return err
}
