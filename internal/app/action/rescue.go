package action

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/app/discover"
	"github.com/converge-gate/converge-gate/internal/format/markdown"
	"github.com/converge-gate/converge-gate/internal/view/jobsummary"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

func (s *step) rescueName() string { return s.artifactName + "-rescue" }

// saveWork keeps the work of the checkouts that did not pass, in the ways that the inputs ask for.
// It can only add warnings. The rescue comes first, since it goes by the refs as the step's reading saw them.
func (s *step) saveWork(ctx context.Context) {
	if len(s.blocked()) == 0 {
		return
	}
	if s.rescue {
		s.rescueAll(ctx)
	}
	if s.save {
		s.pushCheckpoints(ctx)
	}
}

func (s *step) rescueAll(ctx context.Context) {
	// Beside the evidence and never in it, since the evidence holds no file contents.
	top := s.evidence + "-rescue"
	if s.evidence == "" {
		top = filepath.Join(filepath.Dir(transcripts.DefaultDir()), s.rescueName())
	}
	for i, r := range s.blocked() {
		out := top
		if s.search != nil {
			out = filepath.Join(top, fmt.Sprintf("%d-%s", i+1, notInSlug().ReplaceAllString(filepath.Base(r.Path), "-")))
		}
		result, err := s.rescueOne(ctx, r, out)
		if err != nil {
			s.warn("the rescue failed", err)
			continue
		}
		s.rescued = append(s.rescued, result)
		s.logRescue(result, s.leadFor(r.Path))
		if result.Directory != "" {
			s.rescueDir = top
		}
	}
}

func (s *step) rescueOne(ctx context.Context, r discover.Reading, out string) (rescue.Result, error) {
	if err := os.MkdirAll(filepath.Dir(out), 0o700); err != nil {
		return rescue.Result{}, err
	}
	result, err := rescue.Write(ctx, *r.Result, rescue.Options{Out: out, Public: true})
	if s.search != nil {
		for _, omissions := range [][]rescue.Omission{result.NotSaved, result.LeftOut} {
			for i := range omissions {
				omissions[i].Repository = nameIn(*s.search, r.Path)
			}
		}
	}
	return result, err
}

func (s *step) logRescue(r rescue.Result, lead string) {
	if !r.Complete() {
		s.warnings = append(s.warnings, "the rescue is incomplete: "+lead+words.Line(r.Headline()))
	}
	var contents, wayBack reporttext.Page
	r.List(&contents)
	s.runner.Group("Rescue: " + lead + r.Headline())
	s.warn("the log is incomplete", contents.Print(s.runner))
	s.runner.EndGroup()
	if r.Directory == "" {
		return
	}
	how, command := s.howToRestore(r, func(name string) string { return name })
	wayBack.Line(how)
	wayBack.Line("  " + command)
	s.warn("the log is incomplete", wayBack.Print(s.runner))
}

// howToRestore returns a command for another machine, and the words that lead up to it. Code marks a name in those.
func (s *step) howToRestore(r rescue.Result, code func(string) string) (how, command string) {
	from := s.rescueName()
	how = "The work is in the artifact " + code(from) + ", which holds file contents. "
	switch {
	case !s.upload:
		how = "The work is not uploaded. Copy the directory that the output " + code("rescue") + " names to " + code(from)
	case s.search != nil:
		how += "Download it, unpack it into a directory of that name"
	default:
		how += "Download its zip"
		from += ".zip"
	}
	if s.search != nil {
		from += "/" + filepath.Base(r.Directory)
	}
	where := r.Where()
	if remote := r.Bundles[0].Remote; s.search != nil && remote != "" && r.Bundles[0].Submodule == "" {
		where += " of " + code(remote)
	}
	return how + ", and run this with its path in " + where + ":", words.Command("converge-gate", "restore", from)
}

// describeRescue adds the saved and the rescued work to the summary.
func (s *step) describeRescue(p *jobsummary.Page) {
	s.saved.Summarize(p)
	var written []rescue.Result
	var notSaved, leftOut []rescue.Omission
	for _, r := range s.rescued {
		if r.Directory != "" {
			written = append(written, r)
		}
		notSaved, leftOut = append(notSaved, r.NotSaved...), append(leftOut, r.LeftOut...)
	}
	p.List("### Rescue\n\n", len(written), func(i int) string {
		how, command := s.howToRestore(written[i], jobsummary.Code)
		return how + "\n\n" + markdown.Block("sh", command) + "\n"
	})
	p.List("### Not rescued\n\n", len(notSaved), func(i int) string { return "- " + jobsummary.Text(notSaved[i].String()) + "\n" })
	p.List("### Left out of the rescue\n\n", len(leftOut), func(i int) string { return "- " + jobsummary.Text(leftOut[i].String()) + "\n" })
}
