package checkpoint

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

func TestANameIsReadBackFromEachSpelling(t *testing.T) {
	name := Name{Clone: "0123456789", Leaf: "branch-login"}
	for _, ref := range []string{name.Ref(), "refs/heads/" + name.Branch(false), "refs/heads/" + name.Branch(true)} {
		if got, ok := ParseRef(ref); !ok || got != name {
			t.Errorf("%s was read as %+v, %v", ref, got, ok)
		}
	}
	for _, ref := range []string{"refs/heads/checkpoint", "refs/heads/checkpointing", "refs/tags/checkpoint/a", "refs/heads/a/checkpoint/b"} {
		if got, ok := ParseRef(ref); ok {
			t.Errorf("%s was taken for the checkpoint %s", ref, got)
		}
	}
}

func TestAnyNameSurvivesAsATrailer(t *testing.T) {
	id := strings.Repeat("a", 40)
	for _, name := range []string{"login", "é", "\xff", `"quoted"`, " edge ", "a\n\nCheckpoint-Kind: branch", "\x1b[2J"} {
		want := Contents{
			Kind: report.StashHolding, Ref: name, Worktree: name, Submodule: name, Head: id, Staged: id,
			Conflict: [3]string{id, id, id}, StashMessage: name, StashIndex: 2,
		}
		message := want.Message("stash@{2}")
		if got, err := ParseMessage(message); err != nil || got != want {
			t.Errorf("%q came back as %+v, %v", name, got, err)
		}
		if !words.Printable(strings.ReplaceAll(message, "\n", " ")) {
			t.Errorf("git log would print %q", message)
		}
	}
}

func TestABadTrailerIsNamed(t *testing.T) {
	for key, value := range map[string]string{"Head": "--all", "Staged": "HEAD", "Ref": `"open`, "Stash-Index": "first"} {
		_, err := ParseMessage(Subject + "\n\nCheckpoint-" + key + ": " + value + "\n")
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %s gave %v", key, value, err)
		}
	}
}
