package rules

import (
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/search"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Brief returns a report as the answer to the reading question of a search.
func Brief(r report.Report) string { return search.Brief(r) }

// runSearch finds the repositories under a directory and, if the purpose has a command for each, judges them.
func runSearch(t *inquiry.Task, request Request, opened func(Checkout) error) (Result, error) {
	s, err := search.Find(t, paths.From(request.Cwd, request.Dir))
	if err != nil {
		return Result{}, err
	}
	if err := opened(Checkout{Path: s.Dir, Directories: s.Directories()}); err != nil {
		return Result{}, err
	}
	r := report.Report{
		Schema: report.Schema, Command: request.Command, Repository: report.Repository{Path: s.Dir},
		Sites: []report.Site{}, Holdings: []report.Holding{},
	}
	if request.Purpose.Each != "" {
		r.Outcome, r.Sites = s.Judge(t, request.Purpose.Each)
	}
	for i, site := range r.Sites {
		r.Sites[i].WouldLose = summarize(site, verdict.Holds)
		r.Sites[i].CouldNotTell = summarize(site, verdict.CouldNotProve)
	}
	result := Result{Report: r, Search: &s.Search}
	if t.Interrupted() {
		result.WithholdPass("the search was interrupted, so its findings are incomplete")
	}
	return result, nil
}
