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

// Site is the answer for one site.
type Site struct {
	*inquiry.Ledger
	// Elsewhere is minted when there is no reason.
	Elsewhere witness.Elsewhere
}

// A Result is the answer for one repository.
type Result struct {
	Sites map[*forest.Site]*Site
	// Tips are those in scope.
	Tips []*Tip
	// Pins are the refs by which the trash keeps commits. They are judged, and give no reason.
	Pins []*Tip
	// Targets are the full names of the tracking refs on which work lands.
	Targets   []string
	Remotes   []*Remote
	Bare      *report.Bare
	LastFetch int64
	Notes     []string

	// What the steps learned, for the queries and for Settle.
	repo     *repository
	evidence *evidence.Evidence
	history  *history
	ranges   ranges
	judge    *judge
	branches []RemoteBranch
}

// HoldingID identifies the holding that a tip is.
func (r *Result) HoldingID(tip *Tip) finding.HoldingID {
	return r.repo.holdingID(tip)
}

// OnRemotes returns the commits that strong evidence puts on a remote.
func (r *Result) OnRemotes() []string { return r.evidence.Commits.Sorted() }

// Has reports whether a ref of this full name exists.
func (r *Result) Has(ref string) bool { return r.repo.refs.has(ref) }

// Refs returns all the refs, in git's order.
func (r *Result) Refs() []parse.Ref { return r.repo.refs.Value }

// Clashes reports whether a ref of this name would be a directory of another, or lie under one.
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

// FastForward reports whether pushing commit to the remote branch that a
// tracking ref stands for is known to need no force.
func (r *Result) FastForward(commit, tracking string) bool {
	target := r.repo.refs.byName[tracking].ID
	// A push that moves nothing would not renew a ref that is in doubt.
	if !r.repo.records.Current(tracking) {
		return false
	}
	return target == "" || target == commit || r.ranges.local.Reaches(commit, target) || r.ranges.offDefault.Reaches(commit, target)
}
