package probe_test

import (
	"context"
	"fmt"

	"github.com/converge-gate/converge-gate/probe"
)

// A question that cannot be answered is no error: its answer says so.
func ExampleRunner() {
	runner := &probe.Runner{}
	answers := runner.Ask(context.Background(), []probe.Question{
		{Op: probe.Version},
		{Op: probe.Read, Path: "/src/ws/notes.txt"},
	})
	fmt.Println(answers[0].State, answers[0].Exit)
	fmt.Println(answers[1].State, answers[1].Stderr)
	// Output:
	// answered 0
	// unreadable notes.txt is not one of git's own files
}

// An asker in front of another can inject faults. This is what gate.Options.Wrap takes.
func ExampleAskerFunc() {
	withoutGit := func(inner probe.Asker) probe.Asker {
		return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
			answers := inner.Ask(ctx, questions)
			for i, q := range questions {
				if q.Op.Git() {
					answers[i] = probe.Answer{State: probe.Refused, Stderr: "git was killed"}
				}
			}
			return answers
		})
	}
	for _, a := range withoutGit(&probe.Runner{}).Ask(context.Background(), []probe.Question{{Op: probe.Clock}, {Op: probe.Version}}) {
		fmt.Println(a.State)
	}
	// Output:
	// answered
	// refused
}
