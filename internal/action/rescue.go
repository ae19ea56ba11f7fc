package action

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/internal/markdown"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/rescue"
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
	// Beside the run's directory and never in it, since the evidence holds no file contents.
	out := filepath.Dir(s.view.Transcript) + "-rescue"
	if s.view.Transcript == "" {
		out = filepath.Join(filepath.Dir(transcripts.DefaultDir()), s.rescueName())
	}
	result, err := rescue.Save(ctx, s.view.Report, rescue.Options{Out: out})
	if err != nil {
		s.warn("the rescue failed", err)
		return
	}
	s.rescued = result
	if !result.Complete() {
		s.warnings = append(s.warnings, "the rescue is incomplete: "+words.Line(result.Headline()))
	}
	s.runner.Group("Rescue: " + result.Headline())
	s.warn("the log is incomplete", rescue.Text(s.runner, result, render.Style{}))
	s.runner.EndGroup()
}

func (s *step) describeRescue(p *page) {
	r := s.rescued
	if r.Directory != "" {
		where := "The work is in the artifact " + code(s.rescueName()) + ", which holds file contents. Download and unpack it"
		if !s.upload {
			where = "The work is in " + code(r.Directory) + " on the runner, and is not uploaded. Copy that directory"
		}
		p.paragraph("### Rescue\n\n" + where + ", set `RESCUE` to its absolute path, and run this at the top of " + text(r.Where()) + ":")
		// The commands depend on one another, so they are given all or not at all.
		commands := markdown.Block("sh", strings.Join(r.Restore, "\n"))
		if len(commands) > p.room() {
			commands = "_The commands are too long for this page. They are in " + code(r.Note) + " there._"
		}
		p.paragraph(commands)
	}
	p.list("### Not rescued\n\n", len(r.NotSaved), func(i int) string { return "- " + text(r.NotSaved[i].String()) + "\n" })
	p.list("### Left out of the rescue\n\n", len(r.LeftOut), func(i int) string { return "- " + text(r.LeftOut[i].String()) + "\n" })
}
