package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/report"
)

// A Site is the answer for one worktree.
type Site struct {
	*inquiry.Ledger
	// Elsewhere is the witness that the worktree's commits exist elsewhere. It is set only if the ledger has
	// no reason.
	Elsewhere witness.Elsewhere
}

// A Result is the answer for one repository.
type Result struct {
	Sites map[*forest.Site]*Site
	// Tips are the tips in scope.
	Tips []*Tip
	// Pins are the refs with which the trash keeps commits. They are judged like tips, but never give a
	// reason.
	Pins []*Tip
	// Targets are the full names of the tracking refs on which work lands.
	Targets   []string
	Remotes   []*Remote
	Bare      *report.Bare
	LastFetch int64
	Notes     []string

	// The remaining fields keep what the steps learned, for the methods of Result.
	repo       *repository
	evidence   *evidence.Evidence
	authorship *authorship
	ranges     ranges
	judge      *judge
	branches   []RemoteBranch
}

// HoldingID returns the id under which the report lists a tip.
func (r *Result) HoldingID(tip *Tip) finding.HoldingID {
	return r.repo.holdingID(tip)
}

// OnRemotes returns the commits that strong evidence names. A remote has them and all their ancestors.
func (r *Result) OnRemotes() []string { return r.evidence.Commits.Sorted() }

// Has reports whether a ref of this full name exists.
func (r *Result) Has(ref string) bool { return r.repo.refs.has(ref) }

// Refs returns all the refs, in git's order.
func (r *Result) Refs() []parse.Ref { return r.repo.refs.Value }

// Clashes reports whether an existing ref prevents git from creating a ref of this name. For example,
// refs/heads/a and refs/heads/a/b cannot both exist.
func (r *Result) Clashes(ref string) bool {
	for dir := range paths.Upward(path.Dir(ref)) {
		if r.Has(dir) {
			return true
		}
	}
	refs := r.repo.refs.Value
	i, _ := slices.BinarySearchFunc(refs, ref+"/", func(have parse.Ref, name string) int { return strings.Compare(have.Name, name) })
	return i < len(refs) && strings.HasPrefix(refs[i].Name, ref+"/")
}

// FastForward reports whether a commit is known to be pushable without force to the remote branch behind a
// tracking ref.
func (r *Result) FastForward(commit, tracking string) bool {
	target := r.repo.refs.byName[tracking].ID
	// If the tracking ref is in doubt, the remote's branch may be anywhere. And if the push moved nothing, it
	// would not renew the ref.
	if !r.repo.records.Current(tracking) {
		return false
	}
	return target == "" || target == commit || r.ranges.local.HasAncestor(commit, target) || r.ranges.notOnDefault.HasAncestor(commit, target)
}
