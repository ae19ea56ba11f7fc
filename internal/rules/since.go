package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/waiver"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Baseline is all that a reading knows of an earlier run, so that its replay does without that run's transcript.
type Baseline struct {
	// Source is the path of the transcript, and Digest its SHA-256.
	Source, Digest string
	// Repository is the shared git directory that the run read. It is empty if there was none.
	Repository string
	Began      time.Time
	// Had is what [Request.Recall] made of its findings.
	Had []string
}

// Recall lists the findings of an earlier run, for this request's [Baseline].
func (q Request) Recall(earlier Result) []string {
	// What the command waives anyway can be a hundred thousand ignored files.
	return waiver.Record(slices.DeleteFunc(slices.Clone(earlier.Findings), func(f finding.Finding) bool { return q.waivesByDefault(f.Reason) }))
}

func (r *reading) openBaseline(c *forest.Clone) error {
	switch since := r.Since; {
	case since.Repository == "":
	case since.Repository != c.Common:
		return FlagError{"since", fmt.Errorf("%s is a run of another checkout: it read %s, and this is %s",
			words.Name(since.Source), words.Name(since.Repository), words.Name(c.Common))}
	default:
		r.waivers.baseline = waiver.NewBaseline(since.Began.UnixNano(), since.Had)
	}
	return nil
}

// prepareWaivers finds out what is still as the baseline had it. It runs after the
// survey, so that a file which changed while it was being read is seen to have.
func (r *reading) prepareWaivers(t *inquiry.Task, s *survey) {
	if len(r.Since.Had) == 0 {
		return
	}
	set := &r.waivers.inForce
	set.Baseline, set.Untouched = words.Name(r.Since.Source), map[string]bool{}
	inquiry.Each(t, s.siteFindings(), func(t *inquiry.Task, at siteFinding) {
		for _, key := range r.waivers.baseline.Untouched(t, at.site, at.finding) {
			set.Untouched[key] = true
		}
	})
}

// A siteFinding is a finding with the site, of the clone or of a submodule, at which it was made.
type siteFinding struct {
	site    *forest.Site
	finding finding.Finding
}

func (s *survey) siteFindings() []siteFinding {
	if s.forest == nil {
		return nil
	}
	var all []siteFinding
	for _, site := range s.forest.Sites {
		for _, l := range s.ledgers(site) {
			if l == nil {
				continue
			}
			for _, f := range l.Reasons {
				all = append(all, siteFinding{site, f})
			}
		}
		for _, sub := range s.submodules[site] {
			all = append(all, sub.siteFindings()...)
		}
	}
	return all
}
