package evidence

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// peel follows annotated tags to the objects that they tag. It does so for [Repository.Tags], and for
// every source that is not known to be a commit.
func (e *Evidence) peel(t *inquiry.Task) {
	pending := graph.Set{}
	for id := range e.repo.Tags {
		pending[id+"^{}"] = true
	}
	for _, s := range e.sources {
		if s.Type != "commit" {
			pending[s.ID+"^{}"] = true
		}
	}
	lines := pending.Sorted()
	if len(lines) == 0 {
		return
	}
	got := inquiry.Get(t, e.repo.Ledger, e.repo.Git.Question(probe.Objects, lines...), parse.Counted(len(lines), parse.Objects))
	if !got.OK {
		return
	}
	e.peeled = map[string]parse.Object{}
	for i, object := range got.Value {
		e.peeled[strings.TrimSuffix(lines[i], "^{}")] = object
	}
}

// Peeled returns the object that one of [Repository.Tags] tags, or the zero Object if git could not say.
func (e *Evidence) Peeled(tag string) parse.Object { return e.peeled[tag] }

// indexSources fills Named and Commits. A source whose object is missing from this clone adds nothing to
// Commits.
func (e *Evidence) indexSources() {
	e.Named = map[string]string{}
	e.Commits = graph.Set{}
	for i := range slices.Backward(e.sources) { // backwards, so that the first source for an object wins
		s := &e.sources[i]
		if !s.weak {
			e.Named[s.ID] = s.What
		}
		if s.Type != "commit" {
			s.Object = e.peeled[s.ID]
		}
		if s.Type == "commit" && !s.weak {
			e.Named[s.ID] = s.What
			e.Commits[s.ID] = true
		}
	}
}
