package corpus_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/corpus"
	"github.com/converge-gate/converge-gate/transcripts"
)

// frozen pins the corpus of the current rules, so that it cannot be recorded again to make a test pass.
var frozen = map[string]string{
	"cases.tar.zst":       "f1bd14235126ea052a99ebb1a11591f67f6687560dd0da3eb0cf4ecbe5b615a1",
	"new-formats.tar.zst": "eec6669998f6fb0b5d81b5720760221e148701810cce2834c04c40821ba35279",
	"old-git.tar.zst":     "f60a6873fcef7a3f17f43a9f2bed6dc7469035523beff50a582b799a515251f3",
}

func TestTheCorpusOfTheCurrentRulesReproduces(t *testing.T) {
	t.Setenv("PATH", "") // a replay needs no git
	dir := filepath.Join(top, corpus.Dir(gate.Rules))
	for name, digest := range frozen {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); err != nil || got != digest {
			t.Errorf("%s is not as it was released: %s, %v", name, got, err)
		}
	}
	byName, err := corpus.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		transcript, err := transcripts.Read(bytes.NewReader(byName[name]))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if v := gate.Verify(t.Context(), transcript); v.Status != gate.Reproduced {
			t.Errorf("%s is %s: %s", name, v.Status, strings.Join(v.Details, "\n"))
		}
	}
	t.Logf("%d transcripts", len(byName))
}
