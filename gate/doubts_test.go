package gate_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

// spoiling changes the answers to one kind of question, about paths that have this ending.
func spoiling(op probe.Op, ending string, change func(*probe.Answer)) func(probe.Question, *probe.Answer) {
	return func(q probe.Question, a *probe.Answer) {
		if q.Op == op && strings.HasSuffix(q.Path, ending) {
			change(a)
		}
	}
}

var objectID = regexp.MustCompile(`[0-9a-f]{40,}`)

func refuse(a *probe.Answer)  { a.State, a.Stdout, a.Stderr = probe.Refused, "", "no" }
func silence(a *probe.Answer) { a.Stdout = "" }

func listed(write func(*listing.Writer)) func(*probe.Answer) {
	return func(a *probe.Answer) {
		var out listing.Writer
		write(&out)
		a.Stdout = out.End()
	}
}

func denied(name string) func(*probe.Answer) {
	return listed(func(out *listing.Writer) { out.Deny(name, context.Canceled) })
}

// closedRefs gives the answers about a directory under refs that cannot be read.
func closedRefs(dir string) func(probe.Question, *probe.Answer) {
	return func(q probe.Question, a *probe.Answer) {
		spoiling(probe.RefFiles, "", listed(func(*listing.Writer) {}))(q, a)
		spoiling(probe.Walk, "/refs/.", denied(dir))(q, a)
	}
}

// A failed probe is reported as that: it passes nothing, hides nothing else, and is not taken for a finding.
func TestOneFailureGivesExactlyItsOwnReason(t *testing.T) {
	const landed, bare = `commit a 1; publish; squash_merge feat`, `commit a 1; commit a 2; git clone -q --bare --no-local "$CLONE" "$ROOT/repos/.bare"; git reset -q --hard HEAD~`
	refused, unreadable := codes("git-refused"), codes("unreadable")
	runStates(t, removableTree(t), map[string]state{
		"a status, beside an ignored directory": {script: `mkdir dist; echo x >dist/out`, spoil: spoiling(probe.Status, "", refuse), want: refused},
		"the walk of an untracked directory":    {script: `mkdir new; echo x >new/f`, spoil: spoiling(probe.Explore, "", refuse), want: codes("uncommitted", "unreadable")},
		"the index, beside an untracked directory": {
			script: `mkdir new; echo x >new/f`, spoil: spoiling(probe.Index, "", refuse), want: codes("uncommitted", "unreadable"),
		},
		"the worktree's own registration": {script: `true`, spoil: spoiling(probe.Entries, "/worktrees/a", refuse), want: unreadable},
		"the directory of remote refs":    {script: `commit a 1`, spoil: closedRefs("remotes/origin"), want: unreadable},
		"the directory of all refs":       {script: `commit a 1`, spoil: closedRefs("."), want: unreadable},
		"the directory of tags":           {script: `commit a 1`, spoil: closedRefs("tags"), want: codes("unpushed", "unreadable")},
		"an empty list of refs":           {script: `commit a 1; publish`, spoil: spoiling(probe.Refs, "", silence), want: codes("git-refused", "unpushed")},
		"the HEADs":                       {script: `git checkout -q --detach`, spoil: spoiling(probe.Objects, "", refuse), want: refused, says: `!names no commit`},
		"the walk of the history":         {script: `commit a 1`, spoil: spoiling(probe.Commits, "", refuse), want: refused, says: `branch feat is unknown`},
		"an empty reflog":                 {script: `commit a 1`, spoil: spoiling(probe.Reflog, "", silence), want: codes("git-refused", "unpushed")},
		"the comparison by content":       {script: landed, spoil: spoiling(probe.Changes, "", refuse), want: codes("unpushed"), says: `^note unpushed commits were not compared`},
		"the walk with the bare": {
			script: bare, want: codes("unpushed"), says: `^note the bare repository .* could not be asked`,
			spoil: func(q probe.Question, a *probe.Answer) {
				if q.Objects != "" {
					refuse(a)
				}
			},
		},
		"the superproject's history": {
			script: withLibrary + `; cd sub; commit a 1; git reset -q --hard HEAD~`, spoil: spoiling(probe.Since, "", silence), want: refused,
		},
		"the shape of the default branch": {
			script: onMain + `commit a 1; on_main commit a 1`, spoil: spoiling(probe.History, "", silence), want: codes("unpushed"),
		},
		"the second look at the HEADs": {
			script: `git checkout -q --detach`, want: refused,
			spoil: func(q probe.Question, a *probe.Answer) {
				if q.Again && q.Op == probe.Objects {
					refuse(a)
				}
			},
		},
		"a status against another HEAD": {
			script: `true`, want: codes("busy"),
			spoil: spoiling(probe.Status, "", func(a *probe.Answer) {
				a.Stdout = objectID.ReplaceAllStringFunc(a.Stdout, func(id string) string { return strings.Repeat("1", len(id)) })
			}),
		},
		"a status that excepts a file from a disposable directory": {
			script: `mkdir dist; echo x >dist/keep`, want: codes("uncommitted"), spoil: spoiling(probe.Status, "", func(a *probe.Answer) { a.Stdout += "? dist/keep\x00" }),
		},
		"the look at a stray":     {script: `mkdir -p .wt/old`, spoil: spoiling(probe.Walk, "/.wt/old", refuse), want: unreadable},
		"the .git of a stray":     {script: `mkdir made; echo x >made/.git`, spoil: spoiling(probe.Read, "/made/.git", refuse), want: unreadable},
		"the .git of a submodule": {script: withLibrary, spoil: spoiling(probe.Read, "/sub/.git", refuse), want: unreadable},
		"a remote's directory": {
			script: `commit a 1; publish`, want: codes("unpushed", "unreadable"), says: `^note remote origin does not count as a copy: its directory could not be read`,
			spoil: func(q probe.Question, a *probe.Answer) {
				if q.Op == probe.Resolve && strings.HasSuffix(q.Input, "/forge.git/.\x00") {
					refuse(a)
				}
			},
		},
		"the list of processes": {script: `true`, spoil: spoiling(probe.Processes, "", refuse), want: unreadable},
		"a machine that lists none": {
			script: `true`, spoil: spoiling(probe.Processes, "", listed(func(out *listing.Writer) { out.Add(listing.Value, "unsupported") })),
			says: `^proof .* it did not look for any`,
		},
		"the clock": {script: `true`, options: gate.Options{MinIdle: time.Hour}, spoil: spoiling(probe.Clock, "", refuse), want: unreadable},
	})
}

func TestAGitDirectoryThatCannotBeListedIsNotAsked(t *testing.T) {
	runStates(t, checkClone(t), map[string]state{
		"the clone's": {
			script: `commit a 1`, spoil: spoiling(probe.Entries, "/ws/.git", refuse), want: codes("unreadable"), says: `^unreadable .claude/worktrees/a:`,
		},
	})
}

// Work that passes from the files to a ref in between is then seen in the files, or seen to move.
func TestRefsAreLookedAtBeforeAndAfterTheWorkingTrees(t *testing.T) {
	for script, want := range map[string]string{
		`true`: "ref-files, refs, status status, ref-files",
		`for i in $(seq 200); do mkdir "$CLONE/.git/refs/$i"; done`: "ref-files, refs, status status, refs",
	} {
		var order []string
		_, err := gate.Check(t.Context(), gate.Options{Dir: world(t, script).Clone, Wrap: func(runner probe.Asker) probe.Asker {
			return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
				var batch []string
				for _, q := range questions {
					if q.Op == probe.RefFiles || q.Op == probe.Refs || q.Op == probe.Status {
						batch = append(batch, string(q.Op))
					}
				}
				if len(batch) > 0 {
					order = append(order, strings.Join(batch, " "))
				}
				return runner.Ask(ctx, questions)
			})
		}})
		if got := strings.Join(order, ", "); err != nil || got != want {
			t.Errorf("after %s the batches are %q, want %q: %v", script, got, want, err)
		}
	}
}

func TestTooManyRegistrationsKeepEverythingAround(t *testing.T) {
	runStates(t, checkClone(t), map[string]state{
		"with a stray outside the clone": {
			script: `git worktree remove .; mkdir -p "$CLONE/.git/worktrees" "$ROOT/agents/a" "$ROOT/agents/b"`, options: gate.Options{Places: []string{"$ROOT/agents"}},
			want: codes("limit"), says: "more than 10,000 registrations\nmore than 10,000 worktrees\n!site ROOT/agents",
			spoil: spoiling(probe.Entries, "/.git/worktrees", listed(func(out *listing.Writer) {
				for i := range 10_002 {
					out.Add(listing.Dir, fmt.Sprint("1 w", i))
				}
			})),
		},
	})
}

func TestWhatCountsAsTouched(t *testing.T) {
	const age = `find "$TREE" "$CLONE/.git/worktrees" -exec touch -h -t 200001010000 {} +`
	idle := gate.Options{MinIdle: time.Hour}
	runStates(t, removableTree(t), map[string]state{
		"nothing":                    {script: age, options: idle},
		"a part that cannot be read": {script: age, options: idle, spoil: spoiling(probe.Measure, "", denied("1")), want: codes("unreadable")},
		"only the git directory":     {script: age + `; touch "$CLONE/.git/worktrees/a/HEAD"`, options: idle, want: codes("in-use")},
	})
}

// Each change is made after the working trees were read, and before the second look.
func TestWhatMayChangeDuringAReading(t *testing.T) {
	const detached = `git checkout -q --detach`
	for name, c := range gittest.Sample(map[string]struct {
		state
		change string
	}{
		"a tracking ref":  {change: `git push -q origin HEAD:other`},
		"a tag":           {state{want: codes("busy")}, `git tag v1`},
		"a detached HEAD": {state{script: detached, want: codes("busy")}, `commit a 1`},
		"a registration that had no directory": {
			state{script: `mkdir "$ROOT/far"; mv "$TREE" "$ROOT/far/moved"`, want: codes("busy")}, `git -C "$ROOT/far/moved" worktree repair`,
		},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, changed := world(t, c.script), false
			dir := map[bool]string{true: w.Clone, false: w.Tree}[c.script != detached]
			r, err := gate.Check(t.Context(), gate.Options{Dir: w.Clone, Wrap: func(runner probe.Asker) probe.Asker {
				return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
					for _, q := range questions {
						if q.Again && !changed {
							changed = true
							w.In(dir, c.change)
						}
					}
					return runner.Ask(ctx, questions)
				})
			}})
			if err != nil || !changed {
				t.Fatal(changed, err)
			}
			c.check(t, w, r, nil)
		})
	}
}
