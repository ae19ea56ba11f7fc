package evidence

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// weakCommit returns a weak source for a commit.
func weakCommit(id, what string) Source {
	return Source{Object: parse.Object{ID: id}, What: what, weak: true}
}

// eventCommit returns the commit that the CI system says it fetched. That is a commit of the top
// repository, never of a submodule.
func (e *Evidence) eventCommit() []Source {
	if !parse.IsID(e.repo.EventCommit) || e.repo.Forest.Super != nil {
		return nil
	}
	return []Source{weakCommit(e.repo.EventCommit, "the commit that triggered this CI job")}
}

// shallowBoundary returns the commits at which a shallow fetch stopped. Git lists them in .git/shallow,
// without saying which remote they came from.
func (e *Evidence) shallowBoundary(t *inquiry.Task) []Source {
	f := e.repo.Forest
	if !f.Root.Admin.Has("shallow") || !slices.ContainsFunc(e.repo.Remotes, (*remotes.Remote).Trusted) {
		return nil
	}
	var sources []Source
	for id := range strings.FieldsSeq(e.repo.Ledger.Read(t, f.Common+"/shallow").Value.Text) {
		if parse.IsID(id) {
			sources = append(sources, weakCommit(id, "a commit at which a shallow fetch stopped"))
		}
	}
	return sources
}

// pullRequest matches a reflog message such as "fetch origin pull/7/head:pr-7: storing ref".
var pullRequest = lazy.Regexp(`^fetch (.*[ +](refs/)?(pull|merge-requests)/\d+/\S*.*): (storing (ref|head)|fast-forward|forced-update)$`)

// Weak returns the weak sources. To those that [Gather] found, it adds the reflog entries that record the
// clone itself or the fetch of a pull request. Under --live it does not add them, because the remote's own
// listing is better evidence.
func (e *Evidence) Weak(reflog []parse.ReflogEntry) []Source {
	weak := slices.DeleteFunc(slices.Clone(e.sources), func(s Source) bool { return !s.weak || s.Type != "commit" })
	if e.repo.Live {
		return weak
	}
	trusted := func(where string) bool {
		return len(e.repo.Remotes.At(where)) > 0 || slices.ContainsFunc(e.repo.Remotes, func(m *remotes.Remote) bool { return m.Name == where && m.Trusted() })
	}
	for _, entry := range slices.Concat(reflog, e.repo.Records.outdatedEntries) {
		if url, ok := strings.CutPrefix(entry.Message, "clone: from "); ok && len(e.repo.Remotes.At(url)) > 0 {
			weak = append(weak, weakCommit(entry.ID, "the reflog's entry for the clone"))
		} else if m := pullRequest().FindStringSubmatch(entry.Message); m != nil && slices.ContainsFunc(strings.Fields(m[1]), trusted) {
			weak = append(weak, weakCommit(entry.ID, "the reflog's entry for a fetched pull request"))
		}
	}
	return weak
}
