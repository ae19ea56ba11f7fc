package evidence

import (
	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// ListedBy returns the id of each branch and checkpoint that a remote has just listed at its fetch URL, by
// its name as [checkpoint.Short] spells it. This clone may lack the objects. It returns nil if the remote
// was not asked, or did not answer.
func (e *Evidence) ListedBy(m *remotes.Remote) map[string]string {
	if !e.answered(m) {
		return nil
	}
	ids := map[string]string{}
	for _, ref := range e.live[m].refs {
		if name, ok := checkpoint.Short(ref.Name); ok {
			ids[name] = ref.ID
		}
	}
	return ids
}
