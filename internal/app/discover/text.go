package discover

import (
	"io"

	"github.com/converge-gate/converge-gate/internal/view/render"
	searchview "github.com/converge-gate/converge-gate/internal/view/search"
)

// Text prints a summary for a person: the answer, then each repository, the worst first.
func (s Summary) Text(w io.Writer, style render.Style) error {
	shown := searchview.Summary{Outcome: s.Outcome, Directory: s.Directory, Command: s.command, Notes: s.Notes, Transcript: s.Transcript}
	for _, r := range s.Repositories {
		shown.Repositories = append(shown.Repositories, searchview.Reading{Path: r.Path, Outcome: r.Outcome, Doubts: r.Doubts, Report: r.Report})
	}
	for _, u := range s.Unread {
		shown.Unread = append(shown.Unread, searchview.Unread{Path: u.Path, Cause: u.Cause})
	}
	return shown.Text(w, style)
}
