package inquiry

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Got is an answer and its parsed value. When OK is false, the ledger has a reason, and Value is whatever
// could still be parsed. Such a value may show that work is at risk, but never that it is safe.
type Got[T any] struct {
	Value  T
	Answer probe.Answer
	OK     bool
}

// Get asks a question for the ledger's site, and parses the answer. The answer is OK only if it is
// complete, its exit code is 0 or one of exits, and it came with no warning. Otherwise Get adds a reason to the ledger.
func Get[T any](t *Task, l *Ledger, q probe.Question, parse func(string) (T, error), exits ...int) Got[T] {
	q.Site = l.Site
	a := t.Ask(q)
	value, err := parse(a.Stdout)
	cause := warnings(q, a)
	switch {
	case a.State == "":
		cause = "the question was never answered"
	case cause != "":
	case a.State != probe.Answered:
		cause = string(a.State)
	case a.Exit != 0 && !slices.Contains(exits, a.Exit):
		cause = fmt.Sprintf("git exited with %d", a.Exit)
	case err != nil:
		cause = err.Error()
	default:
		l.Answers = append(l.Answers, a)
		return Got[T]{value, a, true}
	}
	l.Add(failure(q, a, cause), a)
	return Got[T]{value, a, false}
}

// harmless matches the diagnostics that cannot hide work.
var harmless = lazy.Regexp(`^(` + strings.Join([]string{
	``, `hint:.*`, `warning: core\.\w+ is deprecated.*`,
	// The user's own config is unreadable, as when HOME in a container belongs to somebody
	// else. Git then ignores fewer files, so it can only report more work.
	`warning: unable to access '.*/(git/(ignore|attributes|config)|\.gitconfig)': Permission denied`,
	// Lines of a .gitattributes that git skips.
	`warning: Negative patterns are ignored in git attributes`, `Use '\\!' for literal leading exclamation\.`,
	`\[attr\].* not allowed: .*:\d+`, `.* is not a valid attribute name: .*:\d+`,
	// An unborn HEAD.
	`warning: ignoring dangling symref worktrees/[^/]+/HEAD\.?`,
	// Reaching a remote.
	`warning: redirecting to .*`, `Warning: Permanently added .*`,
}, "|") + `)$`)

// notFromGit matches what Apple's shim for git prints before it starts the real one.
var notFromGit = lazy.Regexp(`^(git: (warning: confstr\(\) failed|error: couldn't create cache file) .*|[0-9: .-]+ (xcodebuild|git)\[\d+:\d+\] .*)$`)

// warnings returns the lines of standard error that may mean that the answer is incomplete.
func warnings(q probe.Question, a probe.Answer) string {
	// Ssh and the server may print anything, such as a banner. That is safe to overlook:
	// if refs were missing from the remote's listing, more work would count as unpushed.
	overNetwork := q.Op == probe.Remote || q.Op == probe.PushRemote
	if overNetwork && a.State == probe.Answered && a.Exit == 0 {
		return ""
	}
	var kept []string
	stderr := strings.ReplaceAll(a.Stderr, "\n not allowed: ", " not allowed: ") // Git 2.34 splits this warning over two lines.
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if notFromGit().MatchString(line) {
			continue
		}
		// A repository's own .git/config also ends in git/config.
		if !harmless().MatchString(line) || strings.Contains(line, ".git/config'") {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}

// failure returns the reason for a question that got no usable answer.
func failure(q probe.Question, a probe.Answer, cause string) verdict.Reason {
	r := verdict.Reason{
		Code: verdict.GitRefused, Summary: "git refused",
		Message: fmt.Sprintf("git could not answer the %s question: %s", q.Op, words.Line(cause)),
		Hint:    fmt.Sprintf("the command and git's whole answer are record %d of the transcript", a.Seq),
	}
	if !q.Op.Git() {
		r.Code, r.Summary = verdict.Unreadable, "unreadable"
		r.Message = fmt.Sprintf("could not answer the %s question: %s", q.Op, words.Line(cause))
		r.Hint = "fix the permissions, or run as the user who owns it"
	}
	switch a.State {
	case "":
		r.Code, r.Summary, r.Hint = verdict.NotAsked, "not asked", "the program that runs the checks gave no answer"
	case probe.OverLimit:
		r.Code, r.Summary, r.Hint = verdict.Limit, "over a limit", "move the bulk out of the checkout, or name an ignored directory with --disposable"
	case probe.TimedOut:
		r.Summary, r.Hint = "timed out", "give it longer with --timeout"
	case probe.Cancelled:
		r.Summary, r.Hint = "interrupted", "run it again"
	}
	return r
}

// Git says through which git directory and working tree to ask.
type Git struct {
	Site, GitDir, WorkTree string
}

// Question returns a question for git, whose standard input is the lines.
func (g Git) Question(op probe.Op, lines ...string) probe.Question {
	q := probe.Question{Op: op, Site: g.Site, GitDir: g.GitDir, Path: g.WorkTree}
	if len(lines) > 0 {
		q.Input = strings.Join(lines, "\n") + "\n"
	}
	return q
}

// About returns a file system question about a path, for the ledger's site.
func (l *Ledger) About(op probe.Op, path string, args ...string) probe.Question {
	return probe.Question{Op: op, Site: l.Site, Path: path, Args: probe.ListOf(args...)}
}

// Read returns one of git's own files, such as HEAD. The record is zero if the file could not be read.
func (l *Ledger) Read(t *Task, path string, args ...string) Got[listing.Record] {
	got := Get(t, l, l.About(probe.Read, path, args...), parse.One)
	if !got.OK {
		got.Value = listing.Record{}
	}
	return got
}

// Lookup asks a [probe.Kinds] or [probe.Resolve] question. It returns exactly one
// record for each path. The record of a path that could not be read is zero.
func (l *Ledger) Lookup(t *Task, op probe.Op, dir string, paths ...string) Got[[]listing.Record] {
	if len(paths) == 0 {
		return Got[[]listing.Record]{OK: true}
	}
	q := l.About(op, dir)
	q.Input = string(probe.ListOf(paths...))
	got := Get(t, l, q, parse.Exactly(len(paths)))
	if !got.OK {
		got.Value = make([]listing.Record, len(paths))
	}
	for i, r := range got.Value {
		if r.Kind == listing.Denied {
			if got.OK {
				l.Unreadable(r.Cause, got.Answer)
			}
			got.Value[i], got.OK = listing.Record{}, false
		}
	}
	return got
}

// Resolve returns the kind and real path of one path, following a symlink at its end.
func (l *Ledger) Resolve(t *Task, path string) Got[listing.Record] {
	got := l.Lookup(t, probe.Resolve, "", strings.TrimSuffix(path, "/")+"/.")
	return Got[listing.Record]{got.Value[0], got.Answer, got.OK}
}

// Walk lists a directory. Each part that could not be read becomes a reason.
func (l *Ledger) Walk(t *Task, dir string, args ...string) Got[[]listing.Record] {
	return l.List(t, l.About(probe.Walk, dir, args...))
}

// List asks a file system question. Each path that it was not allowed to read becomes a reason, up to [MostItems].
func (l *Ledger) List(t *Task, q probe.Question) Got[[]listing.Record] {
	got := Get(t, l, q, listing.Parse)
	denials := 0
	for _, r := range got.Value {
		if r.Kind == listing.Denied && denials < MostItems {
			l.Unreadable(r.Cause, got.Answer)
			got.OK = false
			denials++
		}
	}
	return got
}

// Now asks for the current time, in Unix seconds. The rules have no clock of their own.
func (l *Ledger) Now(t *Task) Got[int64] {
	return Get(t, l, l.About(probe.Clock, ""), func(answer string) (int64, error) {
		record, err := parse.One(answer)
		if err != nil {
			return 0, err
		}
		return strconv.ParseInt(record.Text, 10, 64)
	})
}

// Measure asks how much disk space each path takes. If one path lies inside
// another, its files count toward the inner path only.
func (l *Ledger) Measure(t *Task, paths ...string) Got[parse.Sizes] {
	q := l.About(probe.Measure, "")
	q.Input = string(probe.ListOf(paths...))
	return Get(t, l, q, parse.Measure(len(paths)))
}
