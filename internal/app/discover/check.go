package discover

import (
	"cmp"
	"context"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/report"
)

// Schema names this version of a [Summary]. Keys may be added within it.
const Schema = "converge-gate.recursive/1"

// A Summary says whether a whole directory could be wiped.
type Summary struct {
	Schema string `json:"schema"`
	// Outcome is the worst of the repositories'. It is at best unknown if there is
	// none, or if a directory was not read.
	Outcome report.Outcome `json:"outcome"`
	// Directory is a real path.
	Directory string `json:"directory"`
	// Repositories come with the worst first.
	Repositories []Reading `json:"repositories"`
	Unread       []Unread  `json:"unread"`
	// Notes bear on the search itself.
	Notes []string `json:"notes,omitempty"`
	// Transcript is the real path of the search's own transcript, and Digest its SHA-256.
	Transcript string `json:"transcript,omitempty"`
	Digest     string `json:"digest,omitempty"`

	command report.Command
}

// A Reading is the answer for one repository.
type Reading struct {
	// Path is the real path at which the reading started.
	Path string `json:"path"`
	// Outcome is the report's, or at best unknown if there are doubts.
	Outcome report.Outcome `json:"outcome"`
	// Doubts say why there is no report, or what it rests on that would be wiped too.
	Doubts []string `json:"doubts,omitempty"`
	// Report is that of the reading which the outcome goes with.
	Report *report.Report `json:"report,omitempty"`
	// Question is the one that the report answers.
	Question reading.Question `json:"-"`
}

// Check asks whether all of o.Dir could be wiped, as far as its repositories go. Jobs bounds the
// probes of all readings together, and Progress counts repositories. An error means bad usage.
func Check(ctx context.Context, o gate.Options) (Summary, error) {
	return search(ctx, o, report.CheckCommand)
}

// Removable asks which worktrees of the repositories under o.Dir can be deleted.
func Removable(ctx context.Context, o gate.Options) (Summary, error) {
	return search(ctx, o, report.RemovableCommand)
}

func search(ctx context.Context, o gate.Options, command report.Command) (Summary, error) {
	l := &loop{answered: map[asked]answered{}}
	result, err := reading.Search(ctx, reading.Options(o), command, l.read)
	err = cmp.Or(err, l.usage)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{
		Schema: Schema, Outcome: result.Report.Outcome, Directory: result.Search.Dir,
		Repositories: []Reading{}, Unread: append([]Unread{}, result.Search.Unread...),
		Notes: result.Report.Notes, Transcript: result.Report.Transcript, Digest: result.Report.Digest, command: command,
	}
	for _, r := range result.Search.Judged {
		shown := l.answered[asked{dir: r.Dir, wipe: command == report.CheckCommand && !r.Alone}]
		s.Repositories = append(s.Repositories, Reading{Path: r.Dir, Outcome: r.Outcome, Doubts: r.Doubts, Report: shown.report, Question: shown.question})
	}
	return s, nil
}
