package serve

import (
	_ "embed" // the page
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/discover"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

var (
	//go:embed dashboard.html
	dashboardSource string
	dashboardPage   = show.NewLayout[dashboard](dashboardSource)
)

type dashboard struct {
	discover.Summary
	Headline  string
	Recursive bool
	Panels    []panel
	Recent    []run
	Time      time.Time
	Refresh   time.Duration
}

// A panel is one repository.
type panel struct {
	discover.Reading
	View   render.View
	Forest show.Forest
	// Page is the address of its transcript's page, if it has one.
	Page string
}

// Within names a repository by its path under the directory that is served.
func (d dashboard) Within(path string) string { return strings.TrimPrefix(path, d.Directory+"/") }

func newDashboard(s discover.Summary, recursive bool, recent []run, now time.Time, refresh time.Duration) dashboard {
	d := dashboard{Summary: s, Recursive: recursive, Recent: recent[:min(len(recent), 10)], Time: now, Refresh: refresh}
	count := map[report.Outcome]int{}
	for _, reading := range s.Repositories {
		p := panel{Reading: reading}
		if r := reading.Report; r != nil {
			if r.Transcript != "" {
				p.Page = "/transcripts/" + runID(*r)
			}
			p.View = render.NewView(*r)
			p.Forest = show.NewForest(p.View, p.Page)
			// The remedies lead here, so a site with one starts closed.
			for i, row := range p.Forest.Rows {
				p.Forest.Rows[i].Open = row.Open && !slices.ContainsFunc(p.View.ToSave, func(h report.Holding) bool { return h.Site == row.Path })
			}
		}
		count[reading.Outcome]++
		d.Panels, d.Headline = append(d.Panels, p), p.View.Headline
	}
	if recursive {
		d.Headline = fmt.Sprintf("of %s, %d at risk, %d could not tell, %d safe",
			words.Count(len(s.Repositories), "repository"), count[report.Unconverged], count[report.Unknown], count[report.Converged])
	}
	return d
}
