//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/app/discover"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// Each clone needs its config, its refs and its status.
func TestASearchTakesThreeProcessesForEachPushedClone(t *testing.T) {
	t.Setenv("GIT_DEFAULT_REF_FORMAT", "files") // under reftable, only git can read HEAD
	git := gittest.Need(t, "git")
	original := smallClone.build(t)[0]
	w := gittest.Empty(t)
	w.In(w.Root, fmt.Sprintf(`
		mkdir bin clones
		for name in a b c; do cp -R %q clones/$name; done
		printf '#!/bin/sh\necho started >>"%%s/log"\nexec "%%s" "$@"\n' "$PWD" %q >bin/git
		chmod +x bin/git`, original, git))
	t.Setenv("PATH", w.Root+"/bin:"+os.Getenv("PATH"))
	summary, err := discover.Check(t.Context(), gate.Options{Dir: w.Root + "/clones", NoTranscript: true})
	if err != nil || summary.Outcome != report.Converged || len(summary.Repositories) != 3 {
		t.Fatalf("%+v, %v", summary, err)
	}
	log, err := os.ReadFile(w.Root + "/log")
	if started, want := bytes.Count(log, []byte("\n")), 1+3*3; err != nil || started != want {
		t.Errorf("%d processes, want %d with one for git's version: %v", started, want, err)
	}
}
