package evidence

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// findDefaults takes each trusted remote's HEAD, else its main, else its master.
func (e *Evidence) findDefaults() {
	e.Defaults = map[string]string{}
	for _, m := range e.repo.Remotes {
		home := "refs/remotes/" + m.Name + "/"
		for _, name := range []string{e.repo.ByName[home+"HEAD"].Target, home + "main", home + "master"} {
			ref := e.repo.ByName[name]
			id, dated := e.position(m, name)
			if ref.Target != "" || !e.Commits[id] || e.repo.Remotes.Tracker(name) != m || !m.Trusted() {
				continue
			}
			m.Default = strings.TrimPrefix(m.Source(name), "refs/heads/")
			target := newTarget(name, m.Default, id, dated)
			target.Default = true
			e.Targets = append(e.Targets, target)
			if e.Defaults[id] == "" {
				e.Defaults[id] = target.RestsOn
			}
			break
		}
	}
}

// position returns the commit at which a tracked branch is last known to have been, and when.
// The commit is empty if the branch is gone, or its tracking ref proves nothing.
func (e *Evidence) position(m *remotes.Remote, tracking string) (id, dated string) {
	if now := e.live[m].refs[m.Source(tracking)].ID; e.answered(m) && (now == "" || e.liveHere[now]) {
		return now, e.live[m].at
	}
	if !e.repo.Records.Current(tracking) {
		return e.repo.Records.refs[tracking].movedTo, e.repo.Records.asOf(tracking)
	}
	return e.repo.ByName[tracking].ID, e.repo.Records.asOf(tracking)
}

// DefaultCommits returns the commits that the default branches are at.
func (e *Evidence) DefaultCommits() graph.Set {
	ids := graph.Set{}
	for id := range e.Defaults {
		ids[id] = true
	}
	return ids
}

// DefaultBranches names the default branches, for a message.
func (e *Evidence) DefaultBranches() string {
	var names []string
	for _, id := range e.DefaultCommits().Sorted() {
		names = append(names, e.Defaults[id])
	}
	return strings.Join(names, " or ")
}
