package reach

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// readBare lists the sibling bare's refs. Its failures are no reasons: the
// clone's own answer then decides, and a note says so.
func (r *Result) readBare(t *inquiry.Task) {
	if r.forest.Super != nil {
		return
	}
	l := r.forest.Root.Ledger()
	dir := cmp.Or(r.rules.Bare, paths.Join(r.forest.Dir, "../.bare"))
	found := l.Resolve(t, dir)
	if r.rules.Bare == "" && (found.Value.Kind == listing.Absent || found.Value.Text == r.forest.Common) {
		return
	}
	r.Bare = &report.Bare{Path: cmp.Or(found.Value.Text, dir)}
	why := "it is not a directory"
	if found.Value.Kind == listing.Dir {
		why = r.askBare(t, l)
	}
	if !l.Settled() {
		why = "it could not be asked: " + l.Reasons[0].Message
	}
	if why != "" {
		r.distrustBare(why)
		return
	}
	r.common.Adopt(l)
}

func (r *Result) distrustBare(why string) {
	r.Bare.Distrust, r.evidence.bare = why, nil
	r.note("the bare repository " + words.Name(r.Bare.Path) + " proves nothing, so the clone's own answer decides: " + why)
}

// askBare asks the bare alone. With the object stores joined, a dangling ref of its would look valid.
func (r *Result) askBare(t *inquiry.Task, l *inquiry.Ledger) (distrust string) {
	dir := r.Bare.Path
	if r.isInside(dir) {
		return "it is part of this clone"
	}
	if r.borrows(t, l, dir+"/objects", 0) {
		return "it borrows its objects from this clone"
	}
	for _, kind := range l.Lookup(t, probe.Kinds, dir, "shallow", "commondir").Value {
		if kind.Kind != listing.Absent {
			return "it is shallow, or a worktree's git directory"
		}
	}
	git := inquiry.Git{Site: l.Site, GitDir: dir, WorkTree: dir}
	t.Prefetch(git.Question(probe.Config), git.Question(probe.Refs))
	config := inquiry.Get(t, l, git.Question(probe.Config), parse.ReadConfig).Value
	if slices.ContainsFunc(config, func(s parse.Setting) bool {
		return (s.Key == "promisor" || s.Key == "partialclone") && config.Bool(s.Section, s.Sub, s.Key)
	}) {
		return "it is a partial clone"
	}
	r.evidence.bare = inquiry.Get(t, l, git.Question(probe.Refs), parse.Refs).Value
	return ""
}
