package serve

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/app/diff"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// sameResult reports whether a transcript of one reading can stand for the other.
func sameResult(a, b report.Report) bool {
	sameReasons := func(a, b report.Site) bool {
		return (a.Proof == nil) == (b.Proof == nil) && slices.EqualFunc(a.Reasons, b.Reasons, func(a, b verdict.Reason) bool {
			return a.Site == b.Site && a.Code == b.Code && a.Tag == b.Tag && a.Waived == b.Waived
		})
	}
	a = withoutChurn(a)
	b = withoutChurn(b)
	return len(diff.Reports(a, b)) == 0 && slices.EqualFunc(a.Sites, b.Sites, sameReasons) &&
		slices.EqualFunc(a.Files, b.Files, func(a, b report.Files) bool { return slices.Equal(a.Paths, b.Paths) })
}

// withoutChurn forgets which ignored files were waived, since a running build changes them all the time.
func withoutChurn(r report.Report) report.Report {
	r.Sites = slices.Clone(r.Sites)
	blocks := map[string]bool{}
	for i := range r.Sites {
		reasons := slices.Clone(r.Sites[i].Reasons)
		for k, reason := range reasons {
			switch {
			case reason.Code != verdict.Ignored:
			case reason.Waived:
				reasons[k].Items = nil
				reasons[k].Count = 0
			default:
				blocks[reason.Site] = true
			}
		}
		r.Sites[i].Reasons = reasons
	}
	r.Files = slices.DeleteFunc(slices.Clone(r.Files), func(f report.Files) bool { return f.Code == verdict.Ignored && !blocks[f.Site] })
	return r
}

// backedBy makes a fresh report name the transcript of a kept one with the same result.
// It takes the citations too, since they are numbers of that transcript's records.
func backedBy(kept, fresh report.Report) report.Report {
	fresh.Transcript = kept.Transcript
	fresh.Digest = kept.Digest
	for i, site := range fresh.Sites {
		if site.Proof != nil {
			site.Proof.Probes = kept.Sites[i].Proof.Probes
		}
		for k := range site.Reasons {
			site.Reasons[k].Probes = kept.Sites[i].Reasons[k].Probes
		}
	}
	return fresh
}
