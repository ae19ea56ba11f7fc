//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestOnlyTheCommitWithASecretIsCounted(t *testing.T) {
	w := gittest.New(t)
	w.In(w.Clone, `
		commit src/work.py 'print(1)'
		commit src/conf.py "$(printf 'gh%s_%036d' p 0)"
		commit notes.txt edited
		git commit -q --allow-empty -m nothing`)
	var out strings.Builder
	got, err := measure(gittest.Binary(t), w.Clone, 300, &out)
	if want := (tally{commits: 4, held: 1, empty: 1}); err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	if !strings.Contains(out.String(), "src/conf.py") {
		t.Errorf("the file is not named in:\n%s", out.String())
	}
}
