package reach

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// A repository is the state that all steps share: the request, the refs and remotes as they were first
// read, and the ledgers that collect answers and reasons.
type repository struct {
	forest  *forest.Forest
	options Options
	scope   Scope
	git     inquiry.Git

	// refPatterns limits which refs are listed. It is nil if all are.
	refPatterns []string
	refs        refList
	remotes     remotes.List
	subversion  remotes.Subversion
	bare        *remotes.Bare
	records     *evidence.Records
	// upstreams has the tracking ref of each branch's configured upstream, by the name of the branch.
	upstreams map[string]string
	// madeUnsentLFS has the branches and HEADs on which a commit was made whose LFS objects may not have been uploaded.
	madeUnsentLFS graph.Set

	// common collects the answers and failures that concern every worktree.
	common *inquiry.Ledger
	sites  map[*forest.Site]*Site
	notes  []string
	// dependsOn has, for each worktree, the commits that must stay on a remote or under a shared ref for its
	// proof to be valid. The second look checks them.
	dependsOn map[*forest.Site][]string
}

// A refList is one listing of the repository's refs.
type refList struct {
	inquiry.Got[[]parse.Ref]
	byName map[string]parse.Ref
	// usable is set if the listing is complete enough to tell which commits are at risk.
	usable bool
}

func (r *repository) newRefList(got inquiry.Got[[]parse.Ref]) refList {
	got.Value = spellAsCheckedOut(got.Value, r.forest.Known())
	l := refList{Got: got, byName: make(map[string]parse.Ref, len(got.Value))}
	for _, ref := range got.Value {
		l.byName[ref.Name] = ref
	}
	return l
}

func (l refList) has(ref string) bool { return l.byName[ref].Name != "" }

func newRepository(f *forest.Forest, scope Scope, options Options) *repository {
	r := &repository{
		forest: f, options: options, scope: scope, git: f.Root.Git(),
		bare: &remotes.Bare{}, common: f.Root.Ledger(), sites: map[*forest.Site]*Site{},
		records: &evidence.Records{}, dependsOn: map[*forest.Site][]string{},
	}
	for _, s := range scope.Sites {
		r.sites[s] = &Site{Ledger: s.Ledger()}
	}
	return r
}

// read reads the refs, the remotes, the sibling bare repository and the records of earlier fetches.
func (r *repository) read(t *inquiry.Task) {
	clone := remotes.Clone{Forest: r.forest, Outer: r.options.Outer, Wipe: r.options.Wipe, Git: r.options.Git, Live: r.options.Live, Note: r.note}
	t.Together(
		r.readRefs,
		func(t *inquiry.Task) { r.remotes = clone.Read(t, r.common) },
		func(t *inquiry.Task) { r.bare = clone.ReadBare(t, r.common, r.options.Bare) },
		func(t *inquiry.Task) { r.subversion = clone.ReadSubversion(t, r.common) },
	)
	r.records = evidence.ReadRecords(t, r.forEvidence(nil))
	r.findUpstreams()
}

func (r *repository) findUpstreams() {
	remoteOf := map[string]string{}
	config := r.forest.Config.Value
	for _, s := range config {
		if s.Section == "branch" && s.Key == "remote" {
			remoteOf[s.Sub] = s.Value
		}
	}
	r.upstreams = map[string]string{}
	for _, s := range config {
		for _, m := range r.remotes {
			if s.Section == "branch" && s.Key == "merge" && m.Name == remoteOf[s.Sub] {
				r.upstreams[s.Sub] = m.Tracking(s.Value)
			}
		}
	}
}

func (r *repository) forEvidence(tags graph.Set) evidence.Repository {
	return evidence.Repository{
		Forest: r.forest, Git: r.git, Ledger: r.common, Remotes: r.remotes, Bare: r.bare,
		Refs: r.refs.Value, ByName: r.refs.byName, Tags: tags,
		Subversion: r.subversion, Records: r.records, TargetGlobs: r.options.Targets, RefsUsable: r.refs.usable, SomeRefs: r.refPatterns != nil,
		Live: r.options.Live, Confirm: r.options.confirm, EventCommit: r.options.EventCommit,
	}
}

// readRefs lists the refs. Git silently skips a directory of refs that it cannot read, so readRefs walks
// those directories too, unless the forest has already read them all.
func (r *repository) readRefs(t *inquiry.Task) {
	var dirs []listing.Record
	if !r.forest.RefFilesWereRead() {
		dirs = r.common.Walk(t, r.forest.RefDir(r.forest.Root.Admin)+"/refs/.", "dirs").Value
	}
	r.refs = r.newRefList(inquiry.Get(t, r.common, refsQuestion(r.forest, r.refPatterns), parse.Refs))
	evidenceHidden := slices.ContainsFunc(dirs, func(d listing.Record) bool {
		return d.Kind == listing.Denied && (d.Text == "." || strings.HasPrefix(d.Text, "remotes"))
	})
	// If git only warns about one broken ref, it has still listed the others, and the listing is usable.
	a := r.refs.Answer
	_, err := parse.Lines(a.Stdout)
	r.refs.usable = !evidenceHidden && a.State == probe.Answered && a.Exit == 0 && err == nil
}

// isPin reports whether a ref is a pin: a ref with which the gate's trash keeps a commit from being
// pruned.
func isPin(ref string) bool {
	return strings.HasPrefix(ref, "refs/converge-gate/trash/")
}

// dependOn records that a tip is safe only as long as these commits are.
func (r *repository) dependOn(tip *Tip, commits ...string) {
	if r.inScope(tip) {
		r.dependsOn[tip.Site] = append(r.dependsOn[tip.Site], commits...)
	}
}

// inScope reports whether the caller asked about a tip.
func (r *repository) inScope(tip *Tip) bool {
	return r.sites[tip.Site] != nil && (r.scope.Shared || !tip.shared)
}

func (r *repository) note(text string) {
	if r.forest.Super != nil {
		text = "in submodule " + r.forest.Label + ", " + text
	}
	r.notes = append(r.notes, text)
}

// ledger returns the ledger of a worktree. For a worktree that is out of scope it returns a new one that
// nobody reads.
func (r *repository) ledger(s *forest.Site) *inquiry.Ledger {
	if site := r.sites[s]; site != nil {
		return site.Ledger
	}
	return s.Ledger()
}

// refused returns the reason for an answer of git that cannot be true.
func refused(message string) verdict.Reason {
	return verdict.Reason{Code: verdict.GitRefused, Summary: "git refused", Message: message, Hint: "run again; if it stays, git fsck says what is damaged"}
}

func (r *repository) holdingID(tip *Tip) finding.HoldingID {
	return finding.HoldingID{Kind: tip.Kind, CommonDir: r.forest.Common, Name: tip.Name, Ref: tip.Ref, Commit: tip.ID}
}
