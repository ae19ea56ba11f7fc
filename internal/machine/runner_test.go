package machine_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/converge-gate/converge-gate/internal/machine"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

// watchGit puts a git on PATH that notes how many of its kind are running as it starts, and returns those counts.
func watchGit(t *testing.T) (counts func() []string) {
	w := gittest.New(t)
	w.In(w.Root, `mkdir bin running; : >counts
		cat >bin/git <<-END
		#!/bin/sh
		: >"$ROOT/running/\$\$"; ls "$ROOT/running" | wc -l >>"$ROOT/counts"
		"$(command -v git)" "\$@"; code=\$?
		rm "$ROOT/running/\$\$"; exit \$code
		END
		chmod +x bin/git`)
	t.Setenv("PATH", w.Root+"/bin:"+os.Getenv("PATH"))
	return func() []string {
		text, err := os.ReadFile(w.Root + "/counts")
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(text))
	}
}

func versionQuestions(sites string) []probe.Question {
	var questions []probe.Question
	for _, site := range sites {
		questions = append(questions, probe.Question{Op: probe.Version, Site: string(site)})
	}
	return questions
}

func TestAnExpectedQuestionStartsEarlyAndRunsOnce(t *testing.T) {
	counts := watchGit(t)
	runner, questions := &machine.Runner{Jobs: 2}, versionQuestions("a")
	runner.Expect(t.Context(), questions)
	runner.Expect(t.Context(), questions)
	for len(counts()) == 0 { // until the test's time limit, if it never starts
		time.Sleep(time.Millisecond)
	}
	if a := runner.Ask(t.Context(), questions)[0]; !strings.HasPrefix(a.Stdout, "git version ") || len(counts()) != 1 {
		t.Errorf("%d processes gave %+v", len(counts()), a)
	}
	runner.Ask(t.Context(), questions)
	if len(counts()) != 2 {
		t.Error("a question that was asked again got the old answer")
	}
}

func TestJobsBoundWhatIsExpectedAndWhatIsAskedTogether(t *testing.T) {
	counts := watchGit(t)
	runner := &machine.Runner{Jobs: 2}
	runner.Expect(t.Context(), versionQuestions("abcd"))
	runner.Expect(t.Context(), versionQuestions("efgh"))
	runner.Ask(t.Context(), versionQuestions("ijkl"))
	runner.Ask(t.Context(), versionQuestions("abcdefgh"))
	if got := counts(); len(got) != 12 || slices.Max(got) > "2" {
		t.Errorf("as each process started, this many ran: %s", got)
	}
}
