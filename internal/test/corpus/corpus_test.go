package corpus_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/corpus"
	"github.com/converge-gate/converge-gate/transcripts"
)

const top = "../../../"

// released pins each corpus, so that one cannot be recorded again to make a test pass.
var released = map[int]struct {
	digests map[string]string
	ops     int
}{
	1: {map[string]string{
		"cases.tar.zst":       "a182e477bb82c995c2d0aa54932330c41371783d7b794d3cdaa7793b7f8ba894",
		"new-formats.tar.zst": "e6f649932617828ebf5125b7cd34b5414585b4cf059e98476faa51373b7b5c17",
	}, 37},
	2: {map[string]string{
		"cases.tar.zst":       "f1bd14235126ea052a99ebb1a11591f67f6687560dd0da3eb0cf4ecbe5b615a1",
		"new-formats.tar.zst": "eec6669998f6fb0b5d81b5720760221e148701810cce2834c04c40821ba35279",
		"old-git.tar.zst":     "f60a6873fcef7a3f17f43a9f2bed6dc7469035523beff50a582b799a515251f3",
	}, 67},
}

func TestEveryEarlierVersionHasItsCorpusUntouched(t *testing.T) {
	for rules := 1; rules < gate.Rules; rules++ {
		if len(released[rules].digests) == 0 {
			t.Errorf("rules %d have no corpus", rules)
		}
	}
	for rules, want := range released {
		for name, digest := range want.digests {
			data, err := os.ReadFile(filepath.Join(top, corpus.Dir(rules), name))
			if got := fmt.Sprintf("%x", sha256.Sum256(data)); err != nil || got != digest {
				t.Errorf("%s of rules %d is not as it was released: %s, %v", name, rules, got, err)
			}
		}
	}
}

// machinePath matches where a recording that was not made on its private /srv would have run.
var machinePath = regexp.MustCompile(`"(/tmp|/var|/home|/root|/work)/`)

func TestEveryCorpusReproduces(t *testing.T) {
	t.Setenv("PATH", "") // a replay needs no git
	for rules, want := range released {
		if rules != gate.Rules {
			continue
		}
		byName, err := corpus.Read(filepath.Join(top, corpus.Dir(rules)))
		if err != nil {
			t.Fatal(err)
		}
		ops, runs := map[string]bool{}, map[string]bool{}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			transcript, err := transcripts.Read(bytes.NewReader(byName[name]))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if v := gate.Verify(t.Context(), transcript); v.Status != gate.Reproduced || transcript.Run.Rules != rules {
				t.Errorf("%s, of rules %d, is %s: %s", name, transcript.Run.Rules, v.Status, strings.Join(v.Details, "\n"))
			}
			if path := machinePath.Find(byName[name]); path != nil {
				t.Errorf("%s holds a path under %s", name, path)
			}
			for _, p := range transcript.Probes {
				ops[string(p.Question.Op)] = true
			}
			runs[strings.TrimSuffix(filepath.Base(name), ".jsonl")] = true
		}
		if len(ops) != want.ops {
			t.Errorf("rules %d have %d ops, and their corpus %d: %v", rules, want.ops, len(ops), slices.Sorted(maps.Keys(ops)))
		}
		for _, run := range []string{"check-size", "removable-live", "explain-strict", "hook-deep", "faulted", "committed-config"} {
			if !runs[run] {
				t.Errorf("the corpus of rules %d has no run like %s", rules, run)
			}
		}
		t.Logf("%d transcripts of rules %d", len(byName), rules)
	}
}
