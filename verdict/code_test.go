package verdict_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/verdict"
)

func TestCodes(t *testing.T) {
	var holds, unwaivable []verdict.Code
	for _, code := range append(verdict.Codes(), "from-a-later-version") {
		if code.Kind() == verdict.Holds {
			holds = append(holds, code)
		}
		if !code.Waivable() {
			unwaivable = append(unwaivable, code)
		}
	}
	if diff := cmp.Diff([]verdict.Code{"uncommitted", "ignored", "unpushed", "squashed", "stash"}, holds); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]verdict.Code{"git-refused", "unreadable", "limit", "not-asked", "from-a-later-version"}, unwaivable); diff != "" {
		t.Error(diff)
	}
}

func TestACodeReadsInAnyLetterCase(t *testing.T) {
	if got := verdict.ParseCode(" In-Use "); got != verdict.InUse {
		t.Errorf("got %q", got)
	}
}
