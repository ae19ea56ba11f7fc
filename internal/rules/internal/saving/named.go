package saving

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// sessionLogs are the beginnings of the names of the refs in which Entire, Partio and Rekal keep what was said
// to an agent, and what it did. Nobody has read such a ref, and it may quote any file or any command's output.
var sessionLogs = []string{"refs/heads/entire/", "refs/entire/", "refs/heads/partio/", "refs/heads/rekal/"}

// OnlyIfNamed says why the work on a ref is pushed only if the command line names it, or returns "".
// The ref is given by its full name, which is empty for work that is on none.
func (r Repository) OnlyIfNamed(ref string) string {
	if r.Ignored {
		return finding.AmongIgnoredFiles
	}
	// Several tools attach their session logs to commits as notes, some under git's default notes ref.
	if strings.HasPrefix(ref, "refs/notes/") {
		return "git push publishes no notes, and tools keep session logs in them"
	}
	for _, prefix := range sessionLogs {
		if strings.HasPrefix(ref, prefix) {
			return "a tool keeps its session logs there"
		}
	}
	return ""
}
