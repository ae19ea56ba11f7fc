package doctor

import (
	"github.com/converge-gate/converge-gate/internal/words"
)

// checkpoints lists those that nobody needs any more. They harm no proof, so they are no warning.
func (e examination) checkpoints() []Finding {
	var all []Finding
	for _, store := range e.stores {
		for _, c := range store.Landed {
			ref := "refs/heads/" + c.Branch
			all = append(all, Finding{
				Topic: "checkpoints", Status: OK,
				Message: "the work in " + words.Name(c.Remote+"/"+c.Branch) + " has landed on " + words.Name(c.Target),
				Advice:  "delete it, and with it the earlier saves of the same holding",
				// The lease keeps a checkpoint that was saved to since the last fetch.
				Command: e.command("push", "--force-with-lease="+ref+":"+c.Commit, "--delete", "--", c.Remote, ref),
			})
		}
	}
	return all
}
