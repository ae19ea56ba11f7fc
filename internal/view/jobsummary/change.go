package jobsummary

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/internal/format/markdown"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
)

// The limits of a change. Each file has its own, so that one lock file does not crowd out the others.
const (
	diffBudget       = 96 << 10
	longestLine      = 1000
	linesOfOneFile   = 300
	mostEdits        = 100
	mostCommits      = 20
	filesOfOneCommit = 20
)

// A Change is what the job did to tracked files, and what its unpushed commits touch.
//
// The runner masks a secret only where it finds it unchanged. So a line of a file is never cut or escaped:
// it is shown as it is, or left out and counted.
type Change struct {
	save.Preview
	// Top is the directory from which paths are shown.
	Top string
}

// Path returns the raw path by which a file of the working tree at top is shown.
func (c Change) Path(top, name string) string {
	if rel, inside := paths.Rel(c.Top, top); inside {
		top = rel
	}
	if top == "" {
		return name
	}
	return paths.Join(top, name)
}

// diagnostic matches what the problem matchers of setup-go, setup-node and their like take for a compiler's
// message, as in "main.go:3:1: oops". The runner would copy such a line into an annotation.
var diagnostic = lazy.Regexp(`\.go:(\d+:\d+:)? |[(:]\d+[,:]\d+\)?:?\s+(-\s+)?(error|warning|info)|:\sline\s\d+,\scol\s\d+`)

// Log returns the change as lines for the log, or "" if there is none. Each line starts with a bar,
// since the runner obeys a line that starts with "::", even after the space of a context line.
func (c Change) Log() string {
	var log strings.Builder
	for _, line := range c.lines(func(line string) bool { return !strings.Contains(line, "##[") && !diagnostic().MatchString(line) }) {
		log.WriteString(words.Inert("| "+line) + "\n")
	}
	return log.String()
}

func (p *Page) change(c Change) {
	if lines := c.lines(func(string) bool { return true }); len(lines) > 0 {
		p.Paragraph("### The change\n\n" + markdown.Block("diff", strings.Join(lines, "\n")))
	}
}

// A changeText is a change under construction.
type changeText struct {
	lines []string
	// isInert reports whether a printable line of a file means nothing to whatever shows it.
	isInert func(line string) bool
	// bytes counts those of the files' lines that are shown, and leftOut the lines that are not.
	bytes, leftOut int
}

func (c Change) lines(isInert func(string) bool) []string {
	t := &changeText{isInert: isInert}
	for i, e := range c.Edits {
		if i >= mostEdits {
			t.leftOut += strings.Count(e.Diff, "\n")
			continue
		}
		head := fileLine(e.State, c.Path(e.Top, e.Name))
		if e.Why != "" {
			head += " (not shown: " + words.Line(e.Why) + ")"
		}
		t.lines = append(t.lines, head)
		t.addDiff(e.Diff)
	}
	t.addRest("", len(c.Edits)-mostEdits, "more file")
	if t.leftOut > 0 {
		t.lines = append(t.lines, "Left out in all: "+words.Count(t.leftOut, "line")+" that did not fit, or could not be shown as plain text.")
	}
	for _, commit := range c.Commits[:min(len(c.Commits), mostCommits)] {
		t.lines = append(t.lines, "commit "+words.Short(commit.ID)+" is not pushed, and touches "+words.Count(len(commit.Writes), "file"))
		for _, w := range commit.Writes[:min(len(commit.Writes), filesOfOneCommit)] {
			t.lines = append(t.lines, "    "+fileLine(stateAfter(w), c.Path(commit.Top, w.Path)))
		}
		t.addRest("    ", len(commit.Writes)-filesOfOneCommit, "more file")
	}
	t.addRest("", len(c.Commits)-mostCommits, "more commit")
	return t.lines
}

// addDiff adds the lines that can be shown, and a count in the place of each run of the others.
func (t *changeText) addDiff(diff string) {
	seen, run := 0, 0
	endRun := func() {
		if run > 0 {
			t.add("(" + words.Count(run, "line") + " left out)")
		}
		t.leftOut += run
		run = 0
	}
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		seen++
		fits := seen <= linesOfOneFile && len(line) <= longestLine && t.bytes+len(line) <= diffBudget
		if !fits || !words.Printable(strings.ReplaceAll(line, "\t", " ")) || !t.isInert(line) {
			run++
			continue
		}
		endRun()
		t.add(line)
	}
	endRun()
}

func (t *changeText) add(line string) {
	t.lines = append(t.lines, line)
	t.bytes += len(line) + 1
}

// addRest ends a list that has n more entries than are shown, if it has any.
func (t *changeText) addRest(indent string, n int, noun string) {
	if n > 0 {
		t.lines = append(t.lines, indent+"… and "+words.Count(n, noun))
	}
}

func fileLine(state finding.State, path string) string {
	return string(state) + ": " + words.Line(words.Name(path))
}

func stateAfter(w parse.Write) finding.State {
	switch {
	case w.Before.ID == "":
		return finding.New
	case w.After.ID == "":
		return finding.Deleted
	}
	return finding.Modified
}
