package action

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/format/markdown"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/jobsummary"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func (s *step) rescueName() string { return s.artifactName + "-rescue" }

// saveWork can only add warnings. A converged checkout is not rescued: what it
// waives was declared expendable, and must not be published by surprise.
func (s *step) saveWork(ctx context.Context) {
	if !s.rescue || s.view.Outcome == report.Converged {
		return
	}
	// Beside the evidence and never in it, since the evidence holds no file contents.
	out := s.evidence + "-rescue"
	if s.evidence == "" {
		out = filepath.Join(filepath.Dir(transcripts.DefaultDir()), s.rescueName())
	}
	if s.search == nil {
		s.rescueDir = s.rescueOne(ctx, s.result, out)
		return
	}
	for i, r := range s.search.Repositories {
		if r.Report == nil || r.Outcome == report.Converged {
			continue
		}
		// A search keeps only each report, and a rescue needs the whole lists.
		o := reading.Options(s.options)
		o.Dir, o.Since, o.NoTranscript = r.Path, "", true
		result, err := reading.Run(ctx, o, reading.Question{Command: report.CheckCommand})
		if err == nil {
			err = os.MkdirAll(out, 0o700)
		}
		s.warn("the rescue failed", err)
		name := fmt.Sprintf("%d-%s", i+1, notInSlug.ReplaceAllString(filepath.Base(r.Path), "-"))
		if err == nil && s.rescueOne(ctx, result, filepath.Join(out, name)) != "" {
			s.rescueDir = out
		}
	}
}

// rescueOne returns the directory, if any work was saved in it.
func (s *step) rescueOne(ctx context.Context, found reading.Result, out string) string {
	result, err := rescue.Write(ctx, found, rescue.Options{Out: out})
	if err != nil {
		s.warn("the rescue failed", err)
		return ""
	}
	s.rescued = append(s.rescued, result)
	if !result.Complete() {
		s.warnings = append(s.warnings, "the rescue is incomplete: "+words.Line(result.Headline()))
	}
	s.runner.Group("Rescue: " + result.Headline())
	s.warn("the log is incomplete", rescue.Text(s.runner, result, reporttext.Style{}))
	s.runner.EndGroup()
	return result.Directory
}

func (s *step) describeRescue(p *jobsummary.Page) {
	for _, r := range s.rescued {
		if r.Directory != "" {
			s.describeRestore(p, r)
		}
		p.List("### Not rescued\n\n", len(r.NotSaved), func(i int) string { return "- " + jobsummary.Text(r.NotSaved[i].String()) + "\n" })
		p.List("### Left out of the rescue\n\n", len(r.LeftOut), func(i int) string { return "- " + jobsummary.Text(r.LeftOut[i].String()) + "\n" })
	}
}

func (s *step) describeRestore(p *jobsummary.Page, r rescue.Result) {
	where, which := "The work is in the artifact "+jobsummary.Code(s.rescueName())+", which holds file contents. Download and unpack it", "its absolute path"
	switch {
	case !s.upload:
		where = "The work is in " + jobsummary.Code(r.Directory) + " on the runner, and is not uploaded. Copy that directory"
	case s.search != nil:
		which = "the absolute path of its directory " + jobsummary.Code(filepath.Base(r.Directory))
	}
	p.Paragraph("### Rescue\n\n" + where + ", and give " + which + " to `converge-gate restore` in a clone. " +
		"To do it with git alone, set `RESCUE` to that path, and run this at the top of " + jobsummary.Text(r.Where()) + ":")
	// The commands depend on one another, so they are given all or not at all.
	commands := markdown.Block("sh", strings.Join(r.Restore, "\n"))
	if len(commands) > p.Room() {
		commands = "_The commands are too long for this page. They are in " + jobsummary.Code(r.Note) + " there._"
	}
	p.Paragraph(commands)
}
