package git

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/probe"
)

// This file has the tests and conversions by which a question's text becomes an operand, and never a flag.

var (
	number      = lazy.Regexp(`^[0-9]+$`)
	refName     = lazy.Regexp(`^(HEAD|refs/.+|worktrees/.+)$`)
	reflogEntry = lazy.Regexp(`^refs/[^\n]+@\{[0-9]+\}$`)
)

func isNumber(s string) bool { return number().MatchString(s) }

func isRefName(s string) bool { return refName().MatchString(s) }

func isReflogEntry(s string) bool { return reflogEntry().MatchString(s) }

func revision(s string) bool { return parse.IsID(strings.TrimPrefix(s, "^")) }

func pair(s string) bool {
	first, second, two := strings.Cut(s, " ")
	return parse.IsID(first) && (!two || parse.IsID(second))
}

func objectIDs(args []string) ([]string, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !parse.IsID(arg) }); i >= 0 {
		return nil, fmt.Errorf("%q is no object id", args[i])
	}
	return args, nil
}

func afterDashes(args []string) ([]string, error) {
	return append([]string{"--"}, args...), nil
}

// matching takes exactly one operand, which must pass the test.
func matching(test func(string) bool, prefix string) func([]string) ([]string, error) {
	return func(args []string) ([]string, error) {
		if len(args) != 1 || !test(args[0]) {
			return nil, fmt.Errorf("%q is no operand for this question", args)
		}
		return []string{prefix + args[0], "--"}, nil
	}
}

func remoteName(args []string) ([]string, error) { return afterDashes(args[:min(1, len(args))]) }

// pathspec narrows git's diffs to the paths. Git tries every pathspec on every tree entry of
// every commit, so a long list costs more than it saves.
func pathspec(names []string) ([]string, error) { return afterDashes(covering(names, 8)) }

// narrowToInput narrows the listing of one tree to the paths in Input.
func narrowToInput(q probe.Question, p *process) (func(), error) {
	p.args = append(p.args, covering(probe.List(q.Input).Items(), 64)...)
	return func() {}, nil
}

// covering returns at most some number of paths that have all the names at or under them. Too many
// names are replaced by their directories, or in the end by nothing, which stands for the whole tree.
func covering(names []string, most int) []string {
	for len(names) > most {
		parents := map[string]bool{}
		for _, name := range names {
			parents[path.Dir(name)] = true
		}
		names = slices.Sorted(maps.Keys(parents))
		if parents["."] {
			names = nil
		}
	}
	return names
}
