package rules

import (
	"context"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/cleanup"
	"github.com/converge-gate/converge-gate/internal/rules/internal/config"
	"github.com/converge-gate/converge-gate/internal/rules/internal/fold"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/space"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/internal/rules/internal/trash"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// Run makes one reading. It calls opened as soon as it knows which checkout it is reading, and stops if
// that fails. Any other error is bad usage: a probe that fails is no error, but a reason in the result.
func Run(ctx context.Context, asker probe.Asker, request Request, opened func(Checkout) error) (result Result, err error) {
	inquiry.Run(ctx, asker, func(t *inquiry.Task) {
		if request.Command == report.SearchCommand {
			result, err = runSearch(t, request, opened)
		} else {
			result, err = read(t, request, opened)
		}
	})
	return result, err
}

// A reading is the state of one run of the rules. The step open fills it in.
type reading struct {
	Request
	git     parse.GitVersion
	gitPath string
	// start is the real path of the directory at which the search for the repository started.
	start string
	// named are the request's Paths, resolved.
	named []namedPath
	// clone is the repository that was found, even if git refused to read it.
	clone forest.Clone
	// forest is nil if the repository could not be opened.
	forest *forest.Forest
	// workspace is listed only if a step of a CI job finds no .git in it.
	workspace workspace

	config config.Config
	// settings are the config's with the flags added.
	settings Settings
	waivers  waivers

	// everywhere has the reasons that count against every site, such as a git that is too old.
	everywhere inquiry.Ledger
	notes      []string
}

// read makes a reading of one repository.
func read(t *inquiry.Task, request Request, opened func(Checkout) error) (Result, error) {
	r := &reading{Request: request}
	if err := r.open(t); err != nil {
		return Result{}, err
	}
	checkout := r.checkout()
	if err := opened(checkout); err != nil {
		return Result{}, err
	}

	result := newResult(r.Command, checkout, r.clone.Common)
	folder := fold.Folder{Command: r.Command, Waivers: &r.waivers.inForce, Everywhere: r.everywhere.Reasons, Explain: r.Explain}
	switch {
	case r.forest != nil:
		r.judge(t, folder, &result)
	case r.workspace.isEmpty():
		result.passEmptyWorkspace(r.workspace)
	default:
		result.addSites(r.unopenedSites(folder, checkout.Path))
		if r.Purpose.Clean {
			result.Plan = plan.New(checkout.Doubts...)
		}
	}

	result.Report.Outcome = folder.Outcome(result.Findings)
	result.Report.Notes = slices.Concat(result.Report.Notes, r.notes, r.waivers.notes(r.Request))
	result.Report.Repository.UserConfig = r.config.User
	if t.Interrupted() {
		result.Report.Outcome = report.Unknown
		result.WithholdPass("the run was interrupted, so its findings are incomplete")
	}
	return result, nil
}

// judge takes the steps that follow once the repository is open.
func (r *reading) judge(t *inquiry.Task, folder fold.Folder, result *Result) {
	// Choose the worktrees, and ask the four questions about them.
	asked := r.askedScope()
	in := r.scopeToRead(asked)
	options := r.surveyOptions()
	if r.Purpose.Clean {
		options.Files.Stays = r.staysInAnyCase(asked)
	}
	s := survey.Ask(t, r.forest, in, options)
	if !r.Purpose.Step.SharedWaivers {
		s.NoteUnusedDisposables()
	}

	// Count the work in the trash.
	var entries []*trash.Entry
	if in.Shared {
		entries = trash.Count(t, s)
	}
	trash.CountInSubmodules(t, s)

	// Give the verdicts, and apply the waivers.
	r.addUnknownPaths()
	result.directories = r.identifyDirectories(t, s)
	r.waivers.compareWithBaseline(t, s, r.Since)
	nodes := folder.Fold(s, in.Covers)
	if r.Size {
		result.Report.Space = space.Measure(t, s, nodes, r.Command)
	}
	result.addSites(r.blindSpots(folder, s, in))
	result.addSites(nodes)

	// List where the work is kept, and how to save it.
	work := holdings.Collect(t, s, in.Covers, r.holdingsRequest(result.Findings))
	clone := &work.Stores[len(work.Stores)-1]
	if r.Purpose.Checkpoints {
		clone.Landed = checkpoints.Find(t, s.Forest, s.Commits).Landed(t, s.Commits)
	}
	result.addHoldings(work)
	result.describeClone(s, clone.Remotes)

	// Plan a clean-up, or describe the trash, if the caller asked for that.
	switch {
	case r.Purpose.Clean:
		result.Plan = cleanup.Plan(t, s, entries, r.cleanupOptions(asked))
	case r.Purpose.Trash:
		result.Trash = trash.Appraise(t, s, entries)
	}
}
