package save

import (
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A job is one holding on its way to a checkpoint.
type job struct {
	*Checkpoint
	holding finding.Holding
	// findings are those that report the holding.
	findings []finding.Finding
	// files is nil unless the holding is a working tree.
	files *workingTree
	// tip is the checkpoint's commit, once it is built.
	tip string
	// contents is what the checkpoint's message says of the work, once it is built.
	contents checkpoint.Contents
}

func (j *job) fail(why string) {
	j.Status, j.Error = Failed, words.Line(why)
}

// Add plans the saving of what a reading for check found. Covers selects sites by their names in the report.
// What the reading waived was declared expendable, and is not published.
func (p *Plan) Add(ctx context.Context, found reading.Result, covers func(site string) bool) {
	out := &Repository{
		Path: words.Name(found.Report.Repository.Path), Transcript: found.Report.Transcript, Checkpoints: []*Checkpoint{}, Stays: []Stay{},
	}
	p.Repositories = append(p.Repositories, out)
	reported := map[finding.HoldingID][]finding.Finding{}
	for _, f := range found.Findings {
		reported[f.Holding] = append(reported[f.Holding], f)
	}
	jobs, taken := map[string][]*job{}, map[finding.HoldingID]bool{}
	withFiles := map[Holding]bool{}
	for _, h := range found.Holdings {
		j := &job{Checkpoint: &Checkpoint{Holding: Holding{h.Kind, h.Name, h.Site, h.Submodule}}, holding: h, findings: reported[h.ID]}
		blocks := h.Code == verdict.Filtered && !h.Waived || slices.ContainsFunc(j.findings, func(f finding.Finding) bool { return !f.Waived })
		if h.Saving == nil || !blocks || !covers(h.Site) {
			continue
		}
		jobs[h.ID.CommonDir] = append(jobs[h.ID.CommonDir], j)
		taken[h.ID] = true
		if h.Kind == report.WorktreeHolding {
			withFiles[Holding{Site: h.Site, Submodule: h.Submodule}] = true
		}
	}
	// The clone comes last in a reading, and first in a plan.
	for _, repo := range slices.Backward(found.Stores) {
		planned := slices.ContainsFunc(p.stores, func(s *store) bool { return s.CommonDir == repo.CommonDir })
		if len(jobs[repo.CommonDir]) > 0 && !planned {
			s := newStore(repo, found.Report.Repository, p.options, out)
			s.screener = newScreener(found, repo, p.options.Git)
			p.stores = append(p.stores, s)
			s.plan(ctx, jobs[repo.CommonDir])
		}
	}
	for _, f := range found.Findings {
		place := Holding{Site: f.Site, Submodule: f.Submodule}
		holdsNoWork := f.Code == verdict.Locked || f.Code == verdict.InUse
		saved := taken[f.Holding] || f.Code == verdict.Filtered && withFiles[place]
		if covers(f.Site) && !f.Waived && !holdsNoWork && !saved {
			out.Stays = append(out.Stays, Stay{Holding: place, Code: f.Code, Message: f.Message})
		}
	}
	out.noteIgnored(found.Findings, covers)
	if found.Report.Outcome == report.Unknown && !slices.ContainsFunc(found.Findings, func(f finding.Finding) bool { return !f.Waived }) {
		out.Stays = append(out.Stays, Stay{Holding: Holding{Site: "."}, Message: strings.Join(found.Report.Notes, "; ")})
	}
}

// plan keeps the jobs that may go ahead, and says why each of the others stays.
func (s *store) plan(ctx context.Context, jobs []*job) {
	if err := s.open(ctx); err != nil {
		for _, j := range jobs {
			s.stay(j, err.Error())
		}
		return
	}
	for _, j := range jobs {
		s.admit(ctx, j)
	}
	for _, d := range s.destinations {
		s.screenHistories(ctx, d)
		for _, j := range d.jobs {
			s.out.Checkpoints = append(s.out.Checkpoints, j.Checkpoint)
		}
	}
}

// admit gives a job to its destination, unless the rules or its files hold all of it back.
func (s *store) admit(ctx context.Context, j *job) {
	saving := j.holding.Saving
	if saving.Refusal != "" {
		s.stay(j, saving.Refusal)
		return
	}
	d, err := s.destinationFor(ctx, saving.To)
	if err != nil {
		s.stay(j, err.Error())
		return
	}
	if err := s.address(ctx, j, d); err != nil {
		s.stay(j, err.Error())
		return
	}
	if j.holding.Kind != report.WorktreeHolding {
		j.Summary = j.findings[0].Summary
	} else if !s.planFiles(ctx, j, d) {
		return
	}
	d.jobs = append(d.jobs, j)
}

// screenHistories takes out the jobs whose commits hold a likely secret that the destination lacks.
func (s *store) screenHistories(ctx context.Context, d *destination) {
	var tips []string
	for _, j := range d.jobs {
		if j.holding.Commit != "" {
			tips = append(tips, j.holding.Commit)
		}
	}
	found, err := s.screen(ctx, tips, d.Has)
	d.jobs = slices.DeleteFunc(d.jobs, func(j *job) bool {
		if err != nil {
			s.stay(j, "its commits could not be searched for secrets: "+err.Error())
			return true
		}
		return !s.planCommits(j, found)
	})
}

func (s *store) stay(j *job, why string) {
	s.out.Stays = append(s.out.Stays, Stay{Holding: j.Holding, Message: words.Escape(strings.Join(strings.Fields(why), " "))})
}
