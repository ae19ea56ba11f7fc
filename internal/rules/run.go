package rules

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// A Checkout identifies what is being read. It is known before any site is judged.
type Checkout struct {
	Path, Head, Branch  string
	GitVersion, GitPath string
	Config              *report.Config
	// CommonDir is the shared git directory. It is empty if the repository could not be opened, and Doubts then say why.
	CommonDir string
	Doubts    []string
	// Directories are the tops of everything that is judged.
	Directories []string
}

// A Result is a report, with the raw names and whole lists behind it.
type Result struct {
	Report report.Report
	// Findings has each reason of the report once, in the order of the sites.
	Findings []finding.Finding
	// Holdings are those of the report, in its order.
	Holdings []finding.Holding
	Stores   []finding.Store
	// Search is set by the search command.
	Search *finding.Search
	// Plan is set if the purpose is to clean.
	Plan *plan.Plan
	// Trash has the entries of the clone's trash, the oldest first, if the purpose asks about them.
	Trash []plan.Entry
}

// Run makes one reading. It calls opened once it knows the checkout, and stops if that fails.
// Any other error is bad usage: a probe that fails is a reason in the result.
func Run(ctx context.Context, asker probe.Asker, request Request, opened func(Checkout) error) (result Result, err error) {
	inquiry.Run(ctx, asker, func(t *inquiry.Task) {
		if request.Command == report.SearchCommand {
			result, err = runSearch(t, request, opened)
			return
		}
		r := &reading{Request: request}
		if err = r.open(t); err != nil {
			return
		}
		c := r.checkout()
		if r.forest != nil {
			c.CommonDir = r.forest.Common
		} else {
			c.Doubts = messages(r.everywhere.Reasons)
		}
		if err = opened(c); err != nil {
			return
		}
		result = r.read(t)
	})
	return result, err
}

// A reading is one run of the rules. It depends on its request and its answers alone.
type reading struct {
	Request
	// file holds the config file's settings, and settings those in force.
	file, settings Settings
	config         *report.Config
	configPath     string
	waivers        waivers

	gitVersion, gitPath string
	start               string
	// clone is what the search found, even if git would not read it.
	clone forest.Clone
	// forest is nil if the repository could not be opened.
	forest *forest.Forest
	named  []namedPath
	// everywhere holds the reasons that bear on every site.
	everywhere inquiry.Ledger
	notes      []string
}

// WithholdPass turns every pass into unknown, and notes why.
func (r *Result) WithholdPass(why string) {
	r.Report.Notes = append(r.Report.Notes, why)
	r.Report.Space = nil
	if r.Plan != nil {
		r.Plan = plan.New(why)
	}
	if r.Report.Outcome.ExitCode() == 0 {
		r.Report.Outcome = report.Unknown
	}
	for i, site := range r.Report.Sites {
		if site.Outcome.ExitCode() == 0 {
			r.Report.Sites[i].Outcome = report.Unknown
		}
	}
}
