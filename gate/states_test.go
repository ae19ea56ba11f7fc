package gate_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// read runs a reader, and makes sure that it changed nothing and that its transcript replays.
func read(t *testing.T, w *gittest.World, o gate.Options, reader reader) (report.Report, []transcripts.Probe) {
	t.Helper()
	var transcript bytes.Buffer
	o.TranscriptTo = &transcript
	before, err := gittest.Snapshot(w.Root)
	if err != nil {
		t.Fatal(err)
	}
	r, err := reader(w, o)
	if err != nil {
		t.Fatal(err)
	}
	after, err := gittest.Snapshot(w.Root)
	if diff := cmp.Diff(before, after); err != nil || diff != "" {
		t.Errorf("the reading changed the repository: %v\n%s", err, diff)
	}
	recorded, err := transcripts.Read(&transcript)
	if err != nil {
		t.Fatal(err)
	}
	if v := gate.Verify(t.Context(), recorded); v.Status != gate.Reproduced {
		t.Errorf("%+v", v)
	}
	return r, recorded.Probes
}

// blocking returns the sorted codes of the reasons that were not waived.
func blocking(r report.Report) []string {
	var codes []string
	for _, reason := range r.Reasons() {
		if !reason.Waived {
			codes = append(codes, string(reason.Code))
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// A state is a script for the worktree, and the codes that then block.
type state struct {
	script  string
	options gate.Options
	want    []string
	// needsMerge marks work that only a three-way merge can clear. With a git before 2.38 it is unpushed, whatever want says.
	needsMerge bool
	// says has a pattern on each line that a line of [spell] must match, or after "!" must not.
	says string
	// spoil changes answers on their way to the rules.
	spoil func(probe.Question, *probe.Answer)
}

type reader func(*gittest.World, gate.Options) (report.Report, error)

func runStates(t *testing.T, reader reader, states map[string]state) {
	for name, s := range gittest.Sample(states) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world(t, s.script)
			if s.needsMerge && !gitMerges(w) {
				s.want = codes("unpushed")
			}
			// A script names another directory to ask about in $ROOT/target.
			if target, err := os.ReadFile(w.Root + "/target"); err == nil {
				w.Clone = strings.TrimSpace(string(target))
				w.Tree = w.Clone
			}
			s.run(t, w, reader)
		})
	}
}

// gitMerges reports whether this git can merge without a working tree.
func gitMerges(w *gittest.World) bool {
	return w.Sh(`git merge-tree --write-tree HEAD HEAD >/dev/null 2>&1 && echo yes || true`) == "yes"
}

// optionsIn gives $ROOT in the options its value.
func (s state) optionsIn(w *gittest.World) gate.Options {
	o, expand := s.options, strings.NewReplacer("$ROOT", w.Root).Replace
	o.Bare, o.Map, o.Places = expand(o.Bare), slices.Clone(o.Map), slices.Clone(o.Places)
	for _, list := range [][]string{o.Map, o.Places} {
		for i := range list {
			list[i] = expand(list[i])
		}
	}
	if s.spoil != nil {
		o.Wrap = func(runner probe.Asker) probe.Asker {
			return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
				answers := runner.Ask(ctx, questions)
				for i, q := range questions {
					s.spoil(q, &answers[i])
				}
				return answers
			})
		}
	}
	return o
}

func (s state) run(t *testing.T, w *gittest.World, reader reader) {
	t.Helper()
	r, probes := read(t, w, s.optionsIn(w), reader)
	s.check(t, w, r, probes)
}

func (s state) check(t *testing.T, w *gittest.World, r report.Report, probes []transcripts.Probe) {
	t.Helper()
	said := strings.ReplaceAll(spell(r, probes), w.Root, "ROOT")
	if diff := cmp.Diff(s.want, blocking(r)); diff != "" || (r.Outcome.ExitCode() == 0) != (s.want == nil) {
		t.Errorf("%s\n%s", r.Outcome, diff)
	}
	for line := range strings.Lines(s.says) {
		pattern, absent := strings.CutPrefix(strings.TrimSpace(line), "!")
		if regexp.MustCompile("(?m)"+pattern).MatchString(said) == absent {
			t.Errorf("unmet: %s", strings.TrimSpace(line))
		}
	}
	if t.Failed() {
		t.Log("the report says:\n" + said)
	}
}

// spell writes a report with one fact on each line.
func spell(r report.Report, probes []transcripts.Probe) string {
	var b strings.Builder
	cite := func(who string, seqs []int) {
		for _, p := range probes {
			if slices.Contains(seqs, p.Answer.Seq) {
				fmt.Fprintf(&b, "%s cites %s of %s\n", who, p.Question.Op, p.Question.Path)
			}
		}
	}
	for _, s := range r.Sites {
		fmt.Fprintf(&b, "site %s is %s%s\n", s.Path, map[bool]string{true: "container "}[s.Container], s.Kind)
		if p := s.Proof; p != nil {
			fmt.Fprintf(&b, "proof %s: %s\nrests on %s\nsets aside %s\n", s.Path, p.Message, strings.Join(p.RestsOn, ", "), strings.Join(p.SetAside, ", "))
			cite("the proof", p.Probes)
		}
	}
	for _, x := range r.Reasons() {
		fmt.Fprintf(&b, "%s %s: %s\nsummary %s\nitems %s\nhint %s\n", x.Code, x.Site, x.Message, x.Summary, strings.Join(x.Items, ", "), x.Hint)
		cite("the reason", x.Probes)
	}
	for _, h := range r.Holdings {
		fmt.Fprintf(&b, "%s %s is %s: %s\nremedy %s\n", h.Kind, h.Name, h.Disposition, h.Message, h.Remedy)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "note %s\n", note)
	}
	return b.String()
}

func removableTree(t *testing.T) reader {
	return func(w *gittest.World, o gate.Options) (report.Report, error) {
		return gate.Removable(t.Context(), o, w.Tree)
	}
}

func oneWorktree(t *testing.T) reader {
	return func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Tree
		return gate.Worktree(t.Context(), o)
	}
}

func checkClone(t *testing.T) reader {
	return func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Clone
		return gate.Check(t.Context(), o)
	}
}

func codes(names ...string) []string { return names }

// here makes the script's working directory the one that is asked about.
const here = `; pwd -P >"$ROOT/target"`

func world(t *testing.T, script string) *gittest.World {
	t.Helper()
	w := gittest.New(t)
	w.Sh(script)
	return w
}
