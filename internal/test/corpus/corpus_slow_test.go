//go:build slow

package corpus_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/corpus"
	"github.com/converge-gate/converge-gate/transcripts"
)

// archives pins the corpus of the current rules, so that it cannot be recorded again to make a test pass.
var archives = map[string]string{
	"cases.tar.zst":       "f64839b1e83bb3eb4f4dfb0add1687c348df0922c4fab294e4c11d1d63a44e8b",
	"new-formats.tar.zst": "f9e24d1f312b5a67c119a35b9f05f0e1fe53369a421c503bdf1517dd89df544b",
	"old-git.tar.zst":     "ba98113b42428d167f69bba66cba94867d65a5d4074ed038fcb26a08f778a248",
}

// If this fails, a change has altered what the rules ask or say, and so needs a new version of them.
// The ordinary tests replay only the sample.
func TestTheWholeCorpusReproduces(t *testing.T) {
	t.Setenv("PATH", "") // a replay needs no git
	ops := map[string]bool{}
	for archive, digest := range archives {
		file := filepath.Join(top, corpus.Dir(gate.Rules), archive)
		data, err := os.ReadFile(file)
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); err != nil || got != digest {
			t.Fatalf("%s is not as it was released: %s, %v", archive, got, err)
		}
		byName, err := corpus.ReadArchive(file)
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range byName {
			transcript, err := transcripts.Read(bytes.NewReader(text))
			if err != nil {
				t.Fatalf("%s in %s: %v", name, archive, err)
			}
			if v := gate.Verify(t.Context(), transcript); v.Status != gate.Reproduced {
				t.Errorf("%s in %s is %s: %s", name, archive, v.Status, strings.Join(v.Details, "\n"))
			}
			for _, p := range transcript.Probes {
				ops[string(p.Question.Op)] = true
			}
		}
		t.Logf("%s has %d transcripts", archive, len(byName))
	}
	if want := samples[gate.Rules].ops; len(ops) != want {
		t.Errorf("the corpus has %d ops, and its sample %d", len(ops), want)
	}
}
