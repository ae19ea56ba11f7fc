package gate

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

func (r *reading) waives(reason verdict.Reason) bool {
	code := reason.Code
	allowed := func(s settings) bool {
		// Another repository among the main working tree's ignored files is ignored content too.
		return slices.Contains(s.allow, string(code)) || reason.Tag == verdict.MainIgnored && slices.Contains(s.allow, string(verdict.Ignored))
	}
	switch {
	case !code.Waivable():
		return false
	case allowed(r.flags), allowed(r.file) && reason.Tag != verdict.ConfigFile:
		return true
	case r.strict, r.command != report.CheckCommand && r.command != report.WorktreeCommand, reason.Tag == verdict.Precious:
		return false
	case r.command == report.WorktreeCommand && (code == verdict.Locked || code == verdict.Ignored):
		return true
	}
	return reason.Tag == verdict.MainIgnored || code == verdict.Squashed || code == verdict.RefOnly || code == verdict.InUse
}

func (r *reading) waive(reasons []verdict.Reason) []verdict.Reason {
	reasons = slices.Clone(reasons)
	for i, reason := range reasons {
		reasons[i].Waived = r.waives(reason)
	}
	return reasons
}

func (r *reading) outcome(reasons []verdict.Reason) report.Outcome {
	outcome, held := report.Converged, report.Unconverged
	if r.command == report.RemovableCommand {
		outcome, held = report.Removable, report.Keep
	}
	for _, reason := range reasons {
		switch {
		case reason.Waived:
		case reason.Kind == verdict.Holds:
			return held
		default:
			outcome = report.Unknown
		}
	}
	return outcome
}

// judge writes a verdict into a site. A waiver changes the outcome, never the verdict.
func (r *reading) judge(site *report.Site, v verdict.Verdict) {
	site.Verdict, site.Reasons = report.Stands, r.waive(v.Reasons())
	if proof, ok := v.Proof(); ok {
		site.Verdict, site.Proof = report.Collectable, new(proof.Statement())
	}
	site.Outcome = r.outcome(site.Reasons)
	site.WouldLose, site.CouldNotTell = summarize(*site, verdict.Holds), summarize(*site, verdict.CouldNotProve)
}

// summarize names each different reason of a kind once, up to a few.
func summarize(site report.Site, kind verdict.Kind) string {
	const most = 5
	var parts []string
	times, rest := map[string]int{}, 0
	for _, reason := range site.Reasons {
		part := reason.Summary
		if reason.Site != site.Path {
			part += " in " + reason.Site
		}
		switch {
		case reason.Kind != kind:
		case times[part] > 0:
			times[part]++
		case len(parts) == most:
			rest++
		default:
			parts, times[part] = append(parts, part), 1
		}
	}
	for i, part := range parts {
		if times[part] > 1 {
			parts[i] += " (" + words.Count(times[part], "time") + ")"
		}
	}
	if rest > 0 {
		parts = append(parts, words.Count(rest, "more reason"))
	}
	return strings.Join(parts, "; ")
}

// markWaived marks the holdings all of whose reasons were waived.
func markWaived(all []report.Holding, reasons []verdict.Reason) {
	type key struct {
		site, submodule string
		code            verdict.Code
	}
	blocks := map[key]bool{}
	for _, r := range reasons {
		k := key{r.Site, r.Submodule, r.Code}
		blocks[k] = blocks[k] || !r.Waived
	}
	for i, h := range all {
		blocked, reported := blocks[key{h.Site, h.Submodule, h.Code}]
		all[i].Waived = reported && !blocked
	}
}
