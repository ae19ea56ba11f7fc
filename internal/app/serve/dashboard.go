package serve

import (
	_ "embed" // the page
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/app/discover"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

var (
	//go:embed dashboard.html
	dashboardSource string
	dashboardPage   = transcriptpage.NewLayout[dashboard](dashboardSource)
)

type dashboard struct {
	discover.Summary
	Headline  string
	Recursive bool
	// Page is the address of the transcript behind the headline, if there is one.
	Page string
	// Gain is what clean would do in all of them, and Clean the command for that.
	Gain    gain
	Clean   string
	Panels  []panel
	Recent  []run
	Time    time.Time
	Refresh time.Duration
}

// A panel is one repository.
type panel struct {
	discover.Reading
	// Standing and Headline take its doubts into account, which its view does not know of.
	Standing reporttext.Standing
	Headline string
	View     reporttext.View
	Forest   transcriptpage.Forest

	AtRisk, Unproved, Waived []transcriptpage.Finding
	ToSave                   []report.Holding
	// Clean is the clean command for this repository, and Plan is what it would do. Plan is nil while
	// that is being worked out.
	Clean string
	Plan  *plan.Plan
	// Alone is set if it is the only repository that the page can have.
	Alone bool
	// Page is the address of its transcript's page, if it has one.
	Page string
}

// Within names a repository by its path under the directory that is served.
func (d dashboard) Within(path string) string { return strings.TrimPrefix(path, d.Directory+"/") }

func newDashboard(c Config, s discover.Summary, plans map[string]*plan.Plan) dashboard {
	d := dashboard{Summary: s, Recursive: c.Recursive}
	d.Clean = c.command("clean", "--recursive", s.Directory)
	var standings []reporttext.Standing
	for _, reading := range s.Repositories {
		p := newPanel(reading)
		p.Clean = c.command("clean", "-C", reading.Path)
		p.Alone = !c.Recursive
		p.Plan = plans[reading.Path]
		if reading.Report != nil {
			d.Gain.add(p.Plan)
		}
		standings = append(standings, p.Standing)
		d.Panels = append(d.Panels, p)
	}
	switch {
	case !c.Recursive:
		d.Headline = d.Panels[0].Headline
		d.Page = d.Panels[0].Page
	case len(standings) == 0:
		d.Headline = "found no repository"
	default:
		d.Headline = "of " + words.Count(len(standings), "repository") + ", " + reporttext.CountStandings(standings)
	}
	return d
}

func (c Config) command(args ...string) string {
	return words.Command(slices.Concat([]string{"converge-gate"}, args, c.Flags)...)
}

// A gain adds up plans.
type gain struct {
	Worktrees, Branches int
	Frees               int64
	// Pending counts the repositories that have no plan yet, and InDoubt those for which none could be made.
	Pending, InDoubt int
}

func (g *gain) add(p *plan.Plan) {
	if p == nil {
		g.Pending++
		return
	}
	g.Worktrees += len(p.Worktrees)
	g.Branches += len(p.Branches)
	g.Frees += p.Frees
	g.InDoubt += min(1, len(p.Doubts))
}

func newPanel(reading discover.Reading) panel {
	p := panel{Reading: reading, Standing: reporttext.StandingOf(reading.Outcome, nil)}
	if r := reading.Report; r != nil {
		p.addReport(*r)
	}
	if len(reading.Doubts) > 0 && p.Standing == reporttext.CouldNotTell {
		p.Headline = reading.Doubts[0]
	}
	return p
}

func (p *panel) addReport(r report.Report) {
	p.Page = pageOf(r.Transcript)
	p.View = reporttext.NewView(r)
	p.Standing = reporttext.StandingOf(p.Outcome, r.Reasons())
	p.Headline = p.View.Headline
	p.Forest = transcriptpage.NewForest(p.View, p.Page)
	for _, f := range p.Forest.Findings() {
		switch {
		case f.Waived:
			p.Waived = append(p.Waived, f)
		case f.Kind == verdict.Holds:
			p.AtRisk = append(p.AtRisk, f)
		default:
			p.Unproved = append(p.Unproved, f)
		}
	}
	// The findings lead here, so the forest need not show them again at once.
	for i := range p.Forest.Rows {
		p.Forest.Rows[i].Open = false
	}
	for _, h := range p.View.ToSave {
		if h.Kind == report.WorktreeHolding {
			h.Time = lastEdit(r, h)
		}
		p.ToSave = append(p.ToSave, h)
	}
}

func pageOf(transcript string) string {
	if transcript == "" {
		return ""
	}
	return "/transcripts/" + runID(transcript)
}
