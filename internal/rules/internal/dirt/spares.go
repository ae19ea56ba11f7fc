package dirt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A doubtful file is ignored, and only its content can still show that it holds no work.
type doubtful struct {
	path string
	// entry is the entry of the status that covers it, with which it is reported.
	entry         string
	irreplaceable catalog.Kind
	from          *probe.Answer
}

// The tests of a spares question, which are also its answers.
const (
	isCopy        = 's'
	isCompiled    = 'x'
	ignoresItself = 'i'
	isNone        = '-'
)

// cite returns one copy of an answer for all the files that it shows, of which there can be very many.
func (s *sweep) cite(a probe.Answer) *probe.Answer {
	if s.cited == nil || s.cited.Seq != a.Seq {
		s.cited = new(a)
	}
	return s.cited
}

// judgeDoubtful sets aside the copies and the compiled files, and reports the rest.
func (s *sweep) judgeDoubtful(t *inquiry.Task) {
	slices.SortFunc(s.doubtful, func(a, b doubtful) int {
		return cmp.Or(strings.Compare(a.entry, b.entry), strings.Compare(a.path, b.path))
	})
	results := []byte(s.testContents(t))
	s.settleIgnoreFiles(results)
	for start, end := 0, 0; start < len(s.doubtful); start = end {
		for end < len(s.doubtful) && s.doubtful[end].entry == s.doubtful[start].entry {
			end++
		}
		s.judgeEntry(s.doubtful[start:end], results[start:end])
	}
}

// testContents returns a letter for each doubtful file. Under one entry of the status
// it stops at the first file that is work, since the entry is then reported anyway.
func (s *sweep) testContents(t *inquiry.Task) string {
	none := strings.Repeat(string(isNone), len(s.doubtful))
	var input strings.Builder
	anyTest := false
	for i, file := range s.doubtful {
		tests := s.testsFor(file)
		anyTest = anyTest || tests != ""
		if i > 0 && s.doubtful[i-1].entry == file.entry {
			tests += "+"
		}
		input.WriteString(tests + " " + file.path + "\x00")
	}
	if !anyTest {
		return none
	}
	q := s.About(probe.Spares, s.site.Path, s.forest.Dir)
	q.Input = input.String()
	got := inquiry.Get(t, s.Ledger, q, parse.Letters(len(s.doubtful)))
	if !got.OK {
		return none
	}
	return got.Value
}

func (s *sweep) testsFor(file doubtful) string {
	tests := ""
	// A file in the main working tree that is really another site's does not count: both could be removed.
	comparable := s.site != s.forest.Root && s.forest.Root.Tree && s.forest.Holder(paths.From(s.forest.Dir, file.path)) == s.forest.Root
	if comparable && (file.irreplaceable == "" || file.irreplaceable == catalog.Env) {
		tests += string(isCopy)
	}
	switch {
	case s.Strict, file.irreplaceable != "":
	case path.Base(file.path) != ".gitignore":
		tests += string(isCompiled)
	case path.Dir(file.path) != "." && !s.index.tracks(path.Dir(file.path)):
		tests += string(ignoresItself)
	}
	return tests
}

// settleIgnoreFiles keeps a .gitignore that ignores itself unless all else in its directory is disposable.
func (s *sweep) settleIgnoreFiles(results []byte) {
	if !slices.Contains(results, ignoresItself) {
		return
	}
	holdsWork := map[string]bool{}
	// The slash that ends a directory's item makes it count as holding work itself.
	note := func(rel string) {
		for dir := range paths.Upward(path.Dir(rel)) {
			holdsWork[dir] = true
		}
	}
	for _, item := range slices.Concat(s.found.uncommitted.items, s.found.precious.items, s.found.mounts.items) {
		note(item.Name)
	}
	for _, stray := range s.Strays {
		rel, _ := paths.Rel(s.site.Path, stray.Path)
		note(rel)
	}
	for i, file := range s.doubtful {
		if results[i] == isNone {
			note(file.path)
		}
	}
	for i, file := range s.doubtful {
		if results[i] == ignoresItself && holdsWork[path.Dir(file.path)] {
			results[i] = isNone
		}
	}
}

// judgeEntry is for the doubtful files under one entry of the status.
func (s *sweep) judgeEntry(files []doubtful, results []byte) {
	var left []string
	for i, file := range files {
		switch results[i] {
		case isCopy, isCompiled:
			s.Inventory.Spares = append(s.Inventory.Spares, file.path)
		case ignoresItself:
			s.Inventory.Litter = append(s.Inventory.Litter, file.path)
		default:
			left = append(left, file.path)
		}
	}
	s.Inventory.Leftovers = append(s.Inventory.Leftovers, left...)
	first := files[0]
	switch {
	case len(left) > 0 && first.irreplaceable != "":
		item := finding.Item{Name: first.path, State: finding.Ignored, Note: string(first.irreplaceable), Precious: true}
		s.found.irreplaceable.add(item, s.Status.Answer, *first.from)
	case len(left) > 0:
		s.reportIgnored(first.entry, left, *files[len(files)-1].from)
	case slices.Contains(results, isCompiled):
		s.setAside(first.entry + " (compiled)")
	case slices.Contains(results, isCopy):
		s.setAside(first.entry + " (as in the main working tree)")
	default:
		s.setAside(first.entry)
	}
}
