package reading

import (
	"testing"
	"time"
)

func TestRunsStartedTogetherGetTheirOwnFiles(t *testing.T) {
	dir, now, names := t.TempDir(), time.Now(), map[string]bool{}
	for range 3 {
		f, err := createTranscript(dir, now)
		if err != nil {
			t.Fatal(err)
		}
		names[f.Name()] = true
		f.Close()
	}
	if len(names) != 3 {
		t.Errorf("three runs share the files %v", names)
	}
}
