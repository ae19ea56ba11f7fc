package holdings

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/report"
)

// Remedies says how a save reads the clone as this reading did.
type Remedies struct {
	// Clone is the clone's real path.
	Clone string
	// Flags are the flags for save, without --deep.
	Flags []string
	Deep  bool
	// LeftBehind is set if the reading lists the commits that a detached HEAD has left behind, as removable does.
	LeftBehind bool
	// Wipe is set if a remote may be distrusted only because it is about to be deleted, which save would not know.
	Wipe bool
}

// addRemedy gives a holding that is at risk the command that saves it, or says in its message why there
// is none. Ref is the full name of the ref that the work is or lies on, if any. A waived holding
// gets neither, since save leaves alone what was declared expendable.
func (l *lister) addRemedy(h *finding.Holding, ref string) {
	if h.Waived {
		return
	}
	if why := l.obstacle(ref); why != "" {
		h.Message += "; " + why + "; converge-gate rescue can keep it"
		return
	}
	// Remedies get run unread, so printing one that names the holding would defeat this guard.
	if why := l.OnlyIfNamed(ref); why != "" {
		h.Message += "; " + why + ", so save takes it only by name; converge-gate rescue can keep it"
		return
	}
	remedies := l.request.Remedies
	flags := remedies.Flags
	if remedies.Deep || l.isLeftBehind(*h) {
		flags = append(slices.Clone(flags), "--deep")
	}
	h.Remedy = finding.SaveCommand(remedies.Clone, flags, h.Names()[0])
}

func (l *lister) obstacle(ref string) string {
	for _, m := range l.Commits.Remotes {
		if l.request.Remedies.Wipe && !m.Trusted() {
			return "save might push it to a remote that would be deleted too"
		}
	}
	return l.router.Obstacle(ref)
}

// isLeftBehind reports whether a holding is a commit that a detached HEAD has left behind, which save lists only under --deep.
func (l *lister) isLeftBehind(h finding.Holding) bool {
	isSubmodule := l.Forest.Super != nil && !l.Forest.Nested
	return l.request.Remedies.LeftBehind && h.Kind == report.DetachedHolding && h.Name != h.Site && !isSubmodule
}
