package show

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Forest is a report's sites, arranged for the part "forest".
type Forest struct {
	Rows []forestRow
	// Safe counts the rows with nothing that blocks. In a large forest they start out hidden.
	Safe     int
	HideSafe bool
}

type forestRow struct {
	render.Row
	Open, Safe bool
	Findings   []finding
	ProofLinks links
}

type finding struct {
	verdict.Reason
	// Text is the message, without a leading repeat of the code.
	Text  string
	More  int
	Links links
}

type links struct {
	To   []link
	More int
}

type link struct {
	Page string
	Seq  int
	Op   probe.Op
}

// NewForest arranges a report whose probes are on the page at the address
// transcript. With no address, nothing links to a probe.
func NewForest(v render.View, transcript string) Forest {
	return newForest(v, func(seq int) (link, bool) { return link{Page: transcript, Seq: seq}, transcript != "" })
}

func newForest(v render.View, linkTo func(seq int) (link, bool)) Forest {
	const mostLinks, mostOpen, large = 40, 4, 12
	cite := func(probes []int) (l links) {
		for _, seq := range probes {
			switch to, ok := linkTo(seq); {
			case ok && len(l.To) < mostLinks:
				l.To = append(l.To, to)
			case ok:
				l.More++
			}
		}
		return l
	}
	var f Forest
	opened := 0
	for i, r := range v.Forest {
		row := forestRow{Row: r, Safe: r.Outcome.ExitCode() == 0}
		row.Depth = min(row.Depth, 12) // deeper rows would leave the page
		own := r.OwnReasons()
		for _, reason := range own {
			text := strings.TrimPrefix(reason.Message, string(reason.Code)+": ")
			if text == string(reason.Code) {
				text = ""
			}
			row.Findings = append(row.Findings, finding{reason, text, max(0, reason.Count-len(reason.Items)), cite(reason.Probes)})
		}
		if r.Proof != nil {
			row.ProofLinks = cite(r.Proof.Probes)
		}
		if row.Safe {
			f.Safe++
		}
		blocks := slices.ContainsFunc(own, func(r verdict.Reason) bool { return !r.Waived })
		if row.Open = blocks && opened < mostOpen || i == 0 && v.Outcome.ExitCode() == 0; row.Open {
			opened++
		}
		f.Rows = append(f.Rows, row)
	}
	f.HideSafe = len(f.Rows) > large && f.Safe > 0 && f.Safe < len(f.Rows)
	return f
}
