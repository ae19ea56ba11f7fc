// Package evidence collects what is known to exist on the trusted remotes. It judges no tip.
//
// [ReadRecords] does the first two steps, and [Gather] the rest:
//
//  1. Each worktree's FETCH_HEAD says what its last fetch saw, and when (fetches.go).
//  2. Each tracking ref is held against its reflog and the later fetches. It may be
//     outdated, or not from the remote at all (records.go).
//  3. Under --live, each remote lists its refs. That outdates older records (live.go).
//  4. What is left of the records becomes sources (sources.go).
//  5. Tags are followed to their commits, and the sources are indexed (peel.go).
//  6. The branches on which work lands are picked out (defaults.go, targets.go).
//
// A strong source clears every commit that it reaches. A weak one is a record that
// git would also write for a commit which never left this disk, so it counts only
// where nothing that it reaches was made here (weak.go).
package evidence

import (
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Repository is what the evidence is gathered from.
type Repository struct {
	Forest *forest.Forest
	Git    inquiry.Git
	// Ledger takes the answers and the failures.
	Ledger     *inquiry.Ledger
	Remotes    remotes.List
	Bare       *remotes.Bare
	Subversion remotes.Subversion
	// Refs are all its refs in git's order, and ByName the same by their full names.
	Refs   []parse.Ref
	ByName map[string]parse.Ref
	// RefsUsable is false if git's list of them cannot be relied on.
	RefsUsable bool
	// SomeRefs is set if only some were listed.
	SomeRefs bool
	// Records is what [ReadRecords] returned.
	Records *Records
	// TargetGlobs name more branches on which work lands.
	TargetGlobs []string
	// Tags are tag objects that the caller wants followed too, which saves a process. See [Evidence.Peeled].
	Tags graph.Set
	// Live allows asking the remotes.
	Live bool
	// EventCommit is the commit that the CI system says it fetched.
	EventCommit string
}

// A Source is an object that is known to exist elsewhere.
type Source struct {
	parse.Object
	// What says how that is known.
	What string
	// weak marks a record that cannot clear a commit that was made here: git
	// writes the same record for a commit that it merely found on this disk.
	weak bool
}

// Evidence is what is known to be on the remotes. The zero value knows nothing.
type Evidence struct {
	// Named says what each object rests on that a strong source names outright.
	Named map[string]string
	// Commits are those of the strong sources, the bare's apart.
	Commits graph.Set
	// Defaults says what each default branch's commit rests on.
	Defaults map[string]string
	// Targets are the branches on which work lands, the default branches first.
	Targets []Target
	// LastFetch is in seconds since the epoch, or zero if it is not recorded.
	LastFetch int64
	// AsOf dates the tracking refs, in words.
	AsOf string

	repo    Repository
	sources []Source
	peeled  map[string]parse.Object
	// live has the listing of each remote that was asked and answered.
	live map[*remotes.Remote]liveListing
	// pushedTo has the listings of each remote's other push URLs.
	pushedTo map[*remotes.Remote][]liveListing
	// liveHere has the objects that a remote named just now and that are here too.
	liveHere graph.Set
}

// Gather collects the evidence. The order of the sources decides which one a proof names.
func Gather(t *inquiry.Task, repo Repository) *Evidence {
	e := &Evidence{repo: repo, LastFetch: repo.Records.lastFetch, AsOf: repo.Records.asOfAll()}
	e.askLive(t)
	e.sources = slices.Concat(e.sources, e.trackingRefs(), e.fetchedLines(), e.eventCommit(), e.shallowBoundary(t))
	e.peel(t)
	e.indexSources()
	e.findDefaults()
	e.findOtherTargets()
	return e
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Describe names what a commit rests on when git found it reachable without saying from where.
func (e *Evidence) Describe() string {
	what := "a remote's refs " + e.AsOf
	if i := slices.IndexFunc(e.repo.Remotes, e.answered); i >= 0 {
		what = "a remote's refs, " + e.live[e.repo.Remotes[i]].at + " or, if they have moved on, " + e.AsOf
	}
	if bare := e.repo.Bare; len(bare.Refs) > 0 {
		return "the bare repository " + words.Name(bare.Report.Path) + " or " + what
	}
	return what
}
