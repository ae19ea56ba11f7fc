package holdings

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A stash entry is a commit of the working files. Its parents are HEAD, a commit of the
// index and, after git stash -u or -a, a commit of the untracked files with no parent.
const (
	stashedIndex     = 1
	stashedUntracked = 2
)

// Why a stash entry's untracked file is held back, beside the causes for a working tree's.
const (
	ignored        = "ignored"
	perhapsIgnored = "perhaps ignored, by a .gitignore that was stashed with it"
)

// screenStash returns the files that must not be published, by the commit of a stash entry that has them.
func (l *Lister) screenStash(t *inquiry.Task, entries graph.Set) map[string][]finding.Withheld {
	if len(entries) == 0 {
		return nil
	}
	writes, entryOf := l.stashedWrites(t, entries)
	wasUntracked := graph.Set{}
	for commit := range entryOf {
		for _, name := range writes[commit] {
			wasUntracked[name] = true
		}
	}
	isIgnored := l.ignoredAmong(t, wasUntracked.Sorted())
	// An environment often ignores itself, by a file that went into the stash with it.
	outputs := outputsAmong(wasUntracked.Sorted())

	found := map[string][]finding.Withheld{}
	for commit, names := range writes {
		entry, untracked := entryOf[commit]
		// Git can no longer be asked about the rules that went into the stash.
		ruled := withIgnoreFile(slices.Concat(names, writes[entry]))
		for _, name := range names {
			why := secretByName(name)
			switch {
			case why != "" || !untracked:
			case isIgnored[name]:
				why = ignored
			case within(outputs, name):
				why = output
			case path.Base(name) != ignoreFile && (ruled["."] || within(ruled, name)):
				why = perhapsIgnored
			}
			if why != "" {
				found[commit] = append(found[commit], finding.Withheld{Name: name, Why: why})
			}
		}
	}
	return found
}

// stashedWrites returns the files that each commit of some stash entries wrote, and the entry of each commit of untracked files.
func (l *Lister) stashedWrites(t *inquiry.Task, entries graph.Set) (writes map[string][]string, entryOf map[string]string) {
	git := l.Forest.Root.Git()
	listed := inquiry.Get(t, l.asked, git.Question(probe.Parents, entries.Sorted()...), parse.Counted(len(entries), parse.Parents))
	writes, entryOf = map[string][]string{}, map[string]string{}
	lines := graph.Set{}
	for _, entry := range listed.Value {
		if len(entry.Parents) == 0 {
			lines[entry.ID] = true
			continue
		}
		lines[entry.ID+" "+entry.Parents[0]] = true
		for i, parent := range entry.Parents {
			if i == stashedIndex || i == stashedUntracked {
				lines[parent] = true
			}
			if i == stashedUntracked {
				entryOf[parent] = entry.ID
			}
		}
	}
	for _, diff := range graph.AskWrites(t, l.asked, git, lines.Sorted()).Value {
		for _, write := range diff.Writes {
			if write.After.ID != "" {
				writes[diff.Commit] = append(writes[diff.Commit], write.Path)
			}
		}
	}
	return writes, entryOf
}

const ignoreFile = ".gitignore"

// withIgnoreFile returns the directories whose .gitignore is among the names.
func withIgnoreFile(names []string) graph.Set {
	dirs := graph.Set{}
	for _, name := range names {
		if path.Base(name) == ignoreFile {
			dirs[path.Dir(name)] = true
		}
	}
	return dirs
}

// ignoredAmong goes by the rules of every working tree, since an entry does not say in which it was made.
func (l *Lister) ignoredAmong(t *inquiry.Task, names []string) graph.Set {
	found := graph.Set{}
	if len(names) == 0 {
		return found
	}
	sites := slices.DeleteFunc(l.Forest.Known(), func(s *forest.Site) bool { return !s.Tree })
	if len(sites) == 0 {
		sites = []*forest.Site{l.Forest.Root}
	}
	// A leading ./ keeps a name from being read as a pathspec's magic.
	input := "./" + strings.Join(names, "\x00./") + "\x00"
	inquiry.Each(t, sites, func(t *inquiry.Task, site *forest.Site) {
		const noneIgnored = 1
		q := site.Git().Question(probe.Ignores)
		q.Input = input
		got := inquiry.Get(t, l.asked, q, parse.Names, noneIgnored)
		if got.OK && len(got.Value) == 0 && got.Answer.Exit != noneIgnored {
			l.asked.Unreadable("git named no ignored file, and did not say that there is none", got.Answer)
		}
		for _, name := range got.Value {
			found[path.Clean(name)] = true
		}
	})
	return found
}
