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

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// Rules is the version of the questions and judgments that a new reading follows.
// [Verify] replays only transcripts of this version.
const Rules = reading.CurrentRules

// Version identifies this build of the gate.
func Version() transcripts.Build { return reading.Build() }

// Check asks whether the repository that holds Options.Dir has work that exists nowhere else.
func Check(ctx context.Context, o Options) (report.Report, error) {
	return run(ctx, o, reading.Question{Command: report.CheckCommand})
}

// Removable asks whether each of the sites can be deleted with everything in it.
// With no path it asks about every linked site. Options.Dir names the repository;
// if it is empty, the first path does.
func Removable(ctx context.Context, o Options, paths ...string) (report.Report, error) {
	return run(ctx, o, reading.Question{Command: report.RemovableCommand, Paths: paths})
}

// Explain is [Removable] for one site, with each question's answer in the report.
// An empty path means the working tree that holds Options.Dir.
func Explain(ctx context.Context, o Options, path string) (report.Report, error) {
	q := reading.Question{Command: report.RemovableCommand, Explain: true}
	if path != "" {
		q.Paths = []string{path}
	}
	return run(ctx, o, q)
}

// Worktree asks the question of [Check] about only the working tree that holds
// Options.Dir: its files and its HEAD, but not the stash, the other branches or
// the other worktrees. It also waives the tree's own lock and its ignored files
// that are not precious, which no commit could save.
func Worktree(ctx context.Context, o Options) (report.Report, error) {
	return run(ctx, o, reading.Question{Command: report.WorktreeCommand})
}

func run(ctx context.Context, o Options, q reading.Question) (report.Report, error) {
	result, err := reading.Run(ctx, reading.Options(o), q)
	return result.Report, err
}
