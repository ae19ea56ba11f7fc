package rules

import (
	"slices"
	"strconv"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/waiver"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// waivers is what a reading knows of its waivers.
type waivers struct {
	inForce waiver.Set
	expired []waiver.Waiver
	// userConfig describes the user's own file, if one was read.
	userConfig *report.Config
	baseline   waiver.Baseline
}

// gatherWaivers puts the waivers of the flags and of the config files in force, but for those whose last day is past.
func (r *reading) gatherWaivers(t *inquiry.Task, fromFiles []waiver.Waiver) {
	given := r.Flags.waivers()
	for _, w := range fromFiles {
		if w.Until == "" {
			given = append(given, w)
			continue
		}
		switch today, known := r.today(t); {
		case !known:
		case today > w.Until:
			r.waivers.expired = append(r.waivers.expired, w)
		default:
			given = append(given, w)
		}
	}
	r.waivers.inForce = r.waiverSet(given)
	r.waivers.inForce.ByDefault = r.waivesByDefault
}

func (r *reading) waiverSet(given []waiver.Waiver) waiver.Set {
	return waiver.Set{Clone: r.clone.Dir, Forbid: r.Forbid, Given: given}
}

// today returns the day in UTC, so that a waiver ends at the same moment for everyone.
func (r *reading) today(t *inquiry.Task) (day string, known bool) {
	l := &r.everywhere
	got := inquiry.Get(t, l, l.About(probe.Clock, ""), func(answer string) (int64, error) {
		record, err := parse.One(answer)
		if err != nil {
			return 0, err
		}
		return strconv.ParseInt(record.Text, 10, 64)
	})
	return time.Unix(got.Value, 0).UTC().Format(time.DateOnly), got.OK
}

// waivesByDefault says what the command waives of itself.
func (q Request) waivesByDefault(reason verdict.Reason) bool {
	switch {
	case q.Strict, q.Command != report.CheckCommand && q.Command != report.WorktreeCommand, reason.Tag == verdict.Precious:
		return false
	case q.Command == report.WorktreeCommand && (reason.Code == verdict.Locked || reason.Code == verdict.Ignored):
		return true
	case reason.Tag == verdict.MainIrreplaceable:
		return q.Purpose.Wipe == "" // the main working tree outlives everything but a wipe
	}
	return reason.Tag == verdict.MainIgnored || slices.Contains([]verdict.Code{verdict.Squashed, verdict.RefOnly, verdict.InUse}, reason.Code)
}

// waive marks the findings that do not count. One that is waived in part comes back as two.
func (r *reading) waive(findings []finding.Finding) []finding.Finding {
	return r.waivers.inForce.Apply(findings)
}

// waivedByFlag reports whether the caller's own --allow covers all of a finding.
func (r *reading) waivedByFlag(f finding.Finding) bool {
	f.Waived = false
	flags := r.waiverSet(r.Flags.waivers())
	return !slices.ContainsFunc(flags.Apply([]finding.Finding{f}), func(part finding.Finding) bool { return !part.Waived })
}

// describeWaivers adds what a report says of the waivers themselves. It runs once the findings are all there.
func (r *reading) describeWaivers(result *Result) {
	result.Report.Repository.UserConfig = r.waivers.userConfig
	note := func(w waiver.Waiver, what string) {
		shown := w.Shown()
		shown.Reason, shown.Until = "", ""
		result.Report.Notes = append(result.Report.Notes, "the waiver "+shown.String()+" "+what)
	}
	for _, w := range r.waivers.expired {
		note(w, "expired after "+w.Until+", and waives nothing")
	}
	set := &r.waivers.inForce
	for _, w := range set.Given {
		// A bare code is a standing policy, and the user's own waivers are meant for many repositories.
		particular := (w.Glob != "" || w.Reason != "") && w.Source != verdict.ByUserConfig
		switch {
		case set.Forbids(w.Code):
			note(w, "does not apply, since "+string(w.Code)+" is forbidden")
		case particular && !set.Used(w) && r.Command != report.WorktreeCommand && r.Purpose.Wipe == "":
			note(w, "is unused: it matched nothing in this run")
		}
	}
	if r.Since.Source != "" && r.Since.Repository == "" {
		result.Report.Notes = append(result.Report.Notes, "the baseline has no run of this repository, so all that it holds counts as new")
	}
}

func (r *reading) outcome(findings []finding.Finding) report.Outcome {
	outcome, held := report.Converged, report.Unconverged
	if r.Command == report.RemovableCommand {
		outcome, held = report.Removable, report.Keep
	}
	for _, f := range findings {
		switch {
		case f.Waived:
		case f.Kind == verdict.Holds:
			return held
		default:
			outcome = report.Unknown
		}
	}
	return outcome
}

// markWaived marks the holdings all of whose reasons were waived. Those are the
// ones that name it, or else all of its code at its site.
func markWaived(all []finding.Holding, findings []finding.Finding) {
	type key struct {
		site, submodule string
		code            verdict.Code
		holding         finding.HoldingID
	}
	blocks := map[key]bool{}
	for _, f := range findings {
		for _, k := range []key{{f.Site, f.Submodule, f.Code, f.Holding}, {f.Site, f.Submodule, f.Code, finding.HoldingID{}}} {
			blocks[k] = blocks[k] || !f.Waived
		}
	}
	for i, h := range all {
		blocked, reported := blocks[key{h.Site, h.Submodule, h.Code, h.ID}]
		if !reported {
			blocked, reported = blocks[key{h.Site, h.Submodule, h.Code, finding.HoldingID{}}]
		}
		all[i].Waived = reported && !blocked
	}
}
