package saving

import "strings"

// sessionLogs are the beginnings of the names of the branches in which tools keep what was said to an
// agent, or what it did. Nobody has read such a branch, and it may quote any file or command's output.
var sessionLogs = []string{
	"refs/heads/entire/",
}

// OnlyIfNamed says why the work on a branch is pushed only if the command line names it, or returns "".
// The branch is given by its full name, which is empty for work that is on none.
func (r Repository) OnlyIfNamed(branch string) string {
	if r.Ignored {
		return "its repository lies among ignored files"
	}
	for _, prefix := range sessionLogs {
		if strings.HasPrefix(branch, prefix) {
			return "a tool keeps its session logs in this branch"
		}
	}
	return ""
}
