package parse_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

func FuzzDirectories(f *testing.F) {
	sound := every(func(d parse.Directory) bool { return len(d.Names()) == len(d.Entries) })
	fuzz(f, parse.Directories([]string{"a"}), sound, "o a\x00f a/b\x00d a/c\x00g a/c\x00.\x00")
}

func FuzzIdentities(f *testing.F) { fuzz(f, parse.Identities(2), nil, "d 1:2 1:1\x00- 1:1\x00.\x00") }

func TestAnExploreAnswerMustBeWhatWasAsked(t *testing.T) {
	for _, answer := range []string{".\x00", "o b\x00.\x00", "f a/b\x00o a\x00.\x00", "o a\x00f b/c\x00.\x00", "o a\x00"} {
		if dirs, err := parse.Directories([]string{"a"})(answer); err == nil {
			t.Errorf("%q gave %+v", answer, dirs)
		}
	}
}

func TestPathsDeeperThanAnyTreeAreRefused(t *testing.T) {
	for depth, refused := range map[int]bool{1000: false, 30_000: true} {
		name := strings.Repeat("a/", depth) + "f"
		entry := "H 100644 " + someID + " 0\t" + name + "\x00"
		_, inStatus := parse.ReadStatus(statusHeader + "? " + name + "\x00")
		_, inFiles := parse.Files(entry)
		_, inIndex := parse.ReadIndex("= plain\x00f " + entry + ".\x00")
		_, inListing := parse.Directories(nil)("o " + name + "\x00.\x00")
		for _, err := range []error{inStatus, inFiles, inIndex, inListing} {
			if (err != nil) != refused {
				t.Errorf("at depth %d: %v", depth, err)
			}
		}
	}
}

const statusHeader = "# branch.oid " + someID + "\x00# branch.head main\x00"

func TestARepeatedStatusRecordCountsOnce(t *testing.T) {
	status, err := parse.ReadStatus(statusHeader + strings.Repeat("? a\x00! b\x00", 1000))
	if err != nil || len(status.Untracked) != 1 || len(status.Ignored) != 1 {
		t.Errorf("%d untracked, %d ignored, %v", len(status.Untracked), len(status.Ignored), err)
	}
}
