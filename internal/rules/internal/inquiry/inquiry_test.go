package inquiry_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestTasksShareSortedBatchesAndAskNothingTwice(t *testing.T) {
	var batches [][]string
	seq := 1
	asker := probe.AskerFunc(func(_ context.Context, questions []probe.Question) (answers []probe.Answer) {
		var batch []string
		for _, q := range questions {
			seq++
			batch = append(batch, fmt.Sprintf("%d: %s %s after %d", seq, q.Op, q.Site, q.Parent))
			answers = append(answers, probe.Answer{Seq: seq, Stdout: q.Site})
		}
		batches = append(batches, batch)
		return answers
	})
	inquiry.Run(t.Context(), asker, func(task *inquiry.Task) {
		inquiry.Each(task, []string{"b", "a"}, func(task *inquiry.Task, site string) {
			if got := task.Ask(probe.Question{Op: probe.Entries, Site: site}).Stdout; got != site {
				t.Errorf("%s got the answer of %s", site, got)
			}
			task.Ask(probe.Question{Op: probe.Read, Site: site})
			task.Ask(probe.Question{Op: probe.Clock, Site: "."})
		})
		task.Together()
		task.Ask(probe.Question{Op: probe.Clock, Site: "."})
		task.Ask(probe.Question{Op: probe.Clock, Site: ".", Again: true})
	})
	want := [][]string{
		{"2: entries a after 1", "3: entries b after 1"},
		{"4: read a after 2", "5: read b after 3"},
		{"6: clock . after 5"},
		{"7: clock . after 6"},
	}
	if diff := cmp.Diff(want, batches); diff != "" {
		t.Error(diff)
	}
}

// An eagerAsker notes each call, with the ops of its questions.
type eagerAsker struct{ calls []string }

func (e *eagerAsker) note(call string, questions []probe.Question) {
	for _, q := range questions {
		call += " " + string(q.Op)
	}
	e.calls = append(e.calls, call)
}

func (e *eagerAsker) Expect(_ context.Context, questions []probe.Question) {
	e.note("expect", questions)
}

func (e *eagerAsker) Ask(_ context.Context, questions []probe.Question) []probe.Answer {
	e.note("ask", questions)
	return make([]probe.Answer, len(questions))
}

func TestWhatMustWaitIsExpectedAndThenAsked(t *testing.T) {
	var asker eagerAsker
	inquiry.Run(t.Context(), &asker, func(task *inquiry.Task) {
		task.Together(func(task *inquiry.Task) {
			task.Ask(probe.Question{Op: probe.Status})
		}, func(task *inquiry.Task) {
			task.Ask(probe.Question{Op: probe.Entries})
			task.Ask(probe.Question{Op: probe.Commits})
		}, func(task *inquiry.Task) {
			task.Ask(probe.Question{Op: probe.Refs})
		})
	})
	want := []string{"expect refs status", "ask entries", "expect status", "ask commits refs", "ask status"}
	if diff := cmp.Diff(want, asker.calls); diff != "" {
		t.Error(diff)
	}
}

func TestAnythingButACleanAnswerIsAReason(t *testing.T) {
	const home = "warning: unable to access '/home/u/.config/git/ignore': Permission denied\n"
	for name, c := range map[string]struct {
		op     probe.Op
		answer probe.Answer
		want   verdict.Code
	}{
		"answered":          {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n"}, ""},
		"an expected exit":  {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n", Exit: 1}, ""},
		"a foreign home":    {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n", Stderr: home + "hint: x\n"}, ""},
		"zero":              {probe.Count, probe.Answer{Stdout: "0\n"}, verdict.NotAsked},
		"another exit":      {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n", Exit: 128}, verdict.GitRefused},
		"a warning":         {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n", Stderr: home + "warning: x\n"}, verdict.GitRefused},
		"its own config":    {probe.Count, probe.Answer{State: probe.Answered, Stdout: "0\n", Stderr: "warning: unable to access '/w/.git/config': Permission denied\n"}, verdict.GitRefused},
		"cut off":           {probe.Count, probe.Answer{State: probe.Answered, Stdout: "1"}, verdict.GitRefused},
		"killed in silence": {probe.Count, probe.Answer{State: probe.Refused, Stdout: "0\n"}, verdict.GitRefused},
		"timed out":         {probe.Count, probe.Answer{State: probe.TimedOut, Stdout: "0\n"}, verdict.GitRefused},
		"too large":         {probe.Count, probe.Answer{State: probe.OverLimit}, verdict.Limit},
		"the file system":   {probe.Clock, probe.Answer{State: probe.Unreadable}, verdict.Unreadable},
	} {
		c.answer.Seq = 2
		asker := probe.AskerFunc(func(context.Context, []probe.Question) []probe.Answer { return []probe.Answer{c.answer} })
		inquiry.Run(t.Context(), asker, func(task *inquiry.Task) {
			l := &inquiry.Ledger{Site: "a"}
			got := inquiry.Get(task, l, probe.Question{Op: c.op}, parse.Number, 1)
			var code verdict.Code
			for _, r := range l.Reasons {
				code = r.Code
				if r.Site != "a" || r.Kind != verdict.CouldNotProve || !cmp.Equal(r.Probes, []int{2}) || r.Hint == "" {
					t.Errorf("%s: %+v", name, r)
				}
			}
			if code != c.want || got.OK != (c.want == "") || got.OK != (len(l.Answers) == 1) {
				t.Errorf("%s: code %q, OK %t, %d answers relied on; want %q", name, code, got.OK, len(l.Answers), c.want)
			}
		})
	}
}
