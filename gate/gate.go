// Package gate reads a git checkout and says whether anything would be lost.
//
// [Check] asks whether a repository holds work that exists nowhere else, and
// [Removable] whether worktrees can be deleted:
//
//	r, err := gate.Check(ctx, gate.Options{Dir: "/src/ws"})
//	if err != nil {
//		return err // bad options or a bad config file
//	}
//	for _, h := range r.Holdings {
//		if h.AtRisk() {
//			fmt.Println(h.Name, h.Remedy)
//		}
//	}
//	os.Exit(r.Outcome.ExitCode())
//
// An error always means bad usage. A probe that fails is a reason in the report,
// and cancelling the context gives the outcome unknown. Each reading writes a
// transcript, from which [Verify] derives the same verdicts again.
package gate

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// Rules is the version of the questions and judgments. It is raised whenever
// they change, since a transcript replays only under the rules that wrote it.
const Rules = 1

// Check asks whether the repository that holds Options.Dir has work that exists nowhere else.
func Check(ctx context.Context, o Options) (report.Report, error) {
	return run(ctx, o, request{command: report.CheckCommand}, nil)
}

// Removable asks whether each of the sites can be deleted with everything in it.
// With no path it asks about every linked site. Options.Dir names the repository;
// if it is empty, the first path does.
func Removable(ctx context.Context, o Options, paths ...string) (report.Report, error) {
	return run(ctx, o, request{command: report.RemovableCommand}, paths)
}

// Explain is [Removable] for one site, with each question's answer in the report.
// An empty path means the working tree that holds Options.Dir.
func Explain(ctx context.Context, o Options, path string) (report.Report, error) {
	var targets []string
	if path != "" {
		targets = []string{path}
	}
	return run(ctx, o, request{command: report.RemovableCommand, explain: true}, targets)
}

// Worktree asks the question of [Check] about only the working tree that holds
// Options.Dir: its files and its HEAD, but not the stash, the other branches or
// the other worktrees. It also waives the tree's own lock and its ignored files
// that are not precious, which no commit could save.
func Worktree(ctx context.Context, o Options) (report.Report, error) {
	return run(ctx, o, request{command: report.WorktreeCommand}, nil)
}

func run(ctx context.Context, o Options, req request, targets []string) (report.Report, error) {
	if err := req.take(o, targets); err != nil {
		return report.Report{}, err
	}
	header := transcripts.Run{
		Rules: Rules, Mode: transcripts.Real, Command: req.command, Gate: Version(),
		PID: os.Getpid(), Time: time.Now().UTC(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Options: req.encode(), CI: o.CI,
	}
	var asker probe.Asker = &probe.Runner{Jobs: o.Jobs, Timeout: o.Timeout, Progress: o.Progress}
	if o.Wrap != nil {
		asker, header.Mode = o.Wrap(asker), transcripts.Harness
	}
	recorder := transcripts.NewRecorder(asker)

	var result report.Report
	var sink sink
	var err error
	inquiry.Run(ctx, recorder, func(t *inquiry.Task) {
		r := &reading{request: req}
		if err = r.open(t); err != nil {
			return
		}
		// The run record needs the checkout's identity, and the transcript must lie outside it.
		if sink, err = openSink(o, r.directories(), header.Time); err != nil {
			return
		}
		if sink.Writer != nil {
			header.Checkout, header.Git, header.Config = r.checkout(), r.git, r.config
			recorder.Start(sink, header)
		}
		result = r.read(t)
	})
	if err != nil {
		return report.Report{}, err
	}
	if sink.Writer != nil {
		result.Digest, sink.err = recorder.Finish(result)
		if file, ok := sink.Writer.(io.Closer); ok && sink.path != "" {
			sink.err = errors.Join(sink.err, file.Close())
		}
	}
	if result.Transcript = sink.path; sink.err != nil {
		result.Transcript, result.Digest = "", ""
		withholdPass(&result, "the transcript could not be written, so nothing is called safe: "+words.Line(sink.err.Error()))
	}
	return result, nil
}

// withholdPass turns every pass into unknown.
func withholdPass(r *report.Report, why string) {
	r.Notes, r.Space = append(r.Notes, why), nil
	if r.Outcome.ExitCode() == 0 {
		r.Outcome = report.Unknown
	}
	for i := range r.Sites {
		if r.Sites[i].Outcome.ExitCode() == 0 {
			r.Sites[i].Outcome = report.Unknown
		}
	}
}
