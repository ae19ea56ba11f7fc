// Package reach answers the third question: do the commits exist elsewhere?
//
// It is asked of commits, never of branch names, and once for a repository: the
// number of git processes does not grow with its refs or its worktrees.
package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Rules are the caller's choices.
type Rules struct {
	// Bare replaces the sibling bare.
	Bare string
	// EventCommit is the commit that the CI system says it fetched.
	EventCommit string
	Deep, Live  bool
	// ByContent allows the proof by content.
	ByContent bool
	// Outer are the directories that would go together with a submodule.
	Outer []string
}

// A Scope says which tips are asked about.
type Scope struct {
	// Sites have their own tips asked about.
	Sites []*forest.Site
	// Shared adds the refs and the stash, which count once, for the clone.
	Shared bool
}

// A Tip is something that reaches commits.
type Tip struct {
	Kind report.HoldingKind
	// Name is what a person calls it, and Ref its full name if it is a ref.
	Name, Ref string
	// ID is the commit, or the object if it leads to no commit.
	ID   string
	Site *forest.Site

	Disposition report.Disposition
	// Code is that of its reason, if it has one.
	Code verdict.Code
	// Message says where its work is, unless some ref elsewhere simply reaches it.
	Message string
	Time    int64

	// shared marks a tip that belongs to the clone and outlives any worktree.
	shared bool
	// reflog marks a commit that only a reflog may reach.
	reflog bool
	// object is what the ref itself holds, which for an annotated tag is not ID.
	object  parse.Object
	restsOn string
	// byContent marks a tip whose commits are only here, and whose content is not.
	byContent bool
	// from are the answers that bear on this tip alone.
	from []probe.Answer
}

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
	Tips      []*Tip
	Remotes   []*Remote
	Bare      *report.Bare
	LastFetch int64
	Notes     []string

	forest *forest.Forest
	rules  Rules
	scope  Scope
	git    inquiry.Git
	// common holds the answers and failures that bear on every site.
	common *inquiry.Ledger
	refs   inquiry.Got[[]parse.Ref]
	byName map[string]parse.Ref
	// all are the tips, in scope or not: one that is not may still explain another.
	all      []*Tip
	evidence evidence
	history  history
	// offDefault has the tips' commits that no default branch reaches, and
	// local those that no evidence reaches.
	offDefault, local *graph
}

// Ask judges the tips in scope. Their reasons and witnesses come with [Result.Settle].
func Ask(t *inquiry.Task, f *forest.Forest, scope Scope, rules Rules) *Result {
	r := &Result{
		Sites: map[*forest.Site]*Site{}, forest: f, rules: rules, scope: scope,
		git: f.Root.Git(), common: f.Root.Ledger(),
	}
	for _, s := range scope.Sites {
		r.Sites[s] = &Site{Ledger: s.Ledger()}
	}
	r.common.Adopt(f.Heads)
	if !f.Root.Askable() {
		r.common.Adopt(&f.Root.Found)
		return r
	}
	listed := false
	t.Together(func(t *inquiry.Task) { listed = r.readRefs(t) }, r.readRemotes, r.readBare)
	r.findTips(t)
	if listed {
		r.gatherEvidence(t)
		r.addReflogTips(t)
		if r.walk(t) {
			r.judge(t)
		}
	}
	for _, tip := range r.all {
		if r.inScope(tip) && (!tip.reflog || tip.Code != "") {
			r.Tips = append(r.Tips, tip)
		}
	}
	return r
}

func (r *Result) inScope(tip *Tip) bool {
	return r.Sites[tip.Site] != nil && (r.scope.Shared || !tip.shared)
}

func (r *Result) note(text string) {
	if r.forest.Super != nil {
		text = "in submodule " + r.forest.Label + ", " + text
	}
	r.Notes = append(r.Notes, text)
}

// OnRemotes returns the commits that strong evidence puts on a remote.
func (r *Result) OnRemotes() []string { return r.evidence.commits.sorted() }

// Has reports whether a ref of this full name exists.
func (r *Result) Has(ref string) bool { return r.byName[ref].Name != "" }

// Clashes reports whether a ref of this name would be a directory of another, or lie under one.
func (r *Result) Clashes(ref string) bool {
	for dir := range paths.Upward(path.Dir(ref)) {
		if r.Has(dir) {
			return true
		}
	}
	i, _ := slices.BinarySearchFunc(r.refs.Value, ref+"/", func(have parse.Ref, name string) int { return strings.Compare(have.Name, name) })
	return i < len(r.refs.Value) && strings.HasPrefix(r.refs.Value[i].Name, ref+"/")
}

// FastForward reports whether pushing commit to the remote branch that a
// tracking ref stands for is known to need no force.
func (r *Result) FastForward(commit, tracking string) bool {
	target := r.byName[tracking].ID
	return target == "" || target == commit || r.local.reaches(commit, target) || r.offDefault.reaches(commit, target)
}
