// Package remotes says which other repositories a clone knows, and whether each
// would outlive it.
//
//  1. [Clone.Read] lists the remotes in the config, and rewrites their URLs (url.go).
//  2. A URL on this machine is followed as git would, from each worktree (resolve.go).
//  3. What it leads to must be independent of the clone (independent.go). A remote
//     that is not is distrusted, and nothing that it has counts.
//  4. [Clone.ReadBare] puts the sibling bare to the same test, and lists its refs (bare.go).
//  5. The refspecs say which local ref records which ref of a remote (refspec.go).
//
// What a remote is known to have is the matter of package evidence.
package remotes

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Remote is a configured remote.
type Remote struct {
	Name string
	// URLs are those it fetches from and then those it pushes to, after insteadOf.
	URLs []string
	// PushURLs are those that it pushes to.
	PushURLs []string
	Fetch    []string
	// Default is the name of its default branch, if a tracking ref shows one. Package evidence sets it.
	Default string
	// Distrust says why it proves nothing.
	Distrust string
}

// Trusted reports whether what the remote has counts as elsewhere.
func (m *Remote) Trusted() bool { return m.Distrust == "" }

// A List has a repository's remotes, the one that people mean by default first.
type List []*Remote

// A Clone is the repository whose remotes are read, and which they must outlive.
type Clone struct {
	Forest *forest.Forest
	// Outer are the directories that would go together with a submodule.
	Outer []string
	// Wipe is a directory that would go with all that is in it, or empty.
	Wipe string
	Git  parse.GitVersion
	// Live says that the remotes will be asked over the network.
	Live bool
	// Note tells the user of something that is no reason.
	Note func(string)
}

// Read returns the configured remotes, each of them trusted or not.
func (c Clone) Read(t *inquiry.Task, l *inquiry.Ledger) List {
	list := c.configured()
	if len(list) == 0 {
		return nil
	}
	viewpoints := c.viewpoints(t, l)
	inquiry.Each(t, list, func(t *inquiry.Task, m *Remote) {
		m.Distrust = c.distrustOfRemote(t, l, m, viewpoints)
		if !m.Trusted() {
			c.Note("remote " + words.Name(m.Name) + " proves nothing: " + m.Distrust)
		}
	})
	return list
}

func (c Clone) configured() List {
	var list List
	config := c.Forest.Config.Value
	for _, name := range config.Subsections("remote") {
		urls := addressesOf(config, name, c.emptyURLResets())
		if len(urls.all) > 0 {
			list = append(list, &Remote{Name: name, URLs: urls.all, PushURLs: urls.push, Fetch: config.All("remote", name, "fetch")})
		}
	}
	// A tie between remotes goes to the one that people mean by default.
	slices.SortStableFunc(list, func(a, b *Remote) int { return rank(config, a) - rank(config, b) })
	return list
}

func (c Clone) emptyURLResets() bool {
	return c.Git.AtLeast(2, 46)
}

func rank(config parse.Config, m *Remote) int {
	switch m.Name {
	case config.Get("remote", "", "pushdefault"):
		return 0
	case "origin":
		return 1
	}
	return 2
}
