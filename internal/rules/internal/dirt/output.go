package dirt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// An output is a directory whose ignored files are disposable, but for those that it keeps.
type output struct {
	finding.Output
	// row is nil unless the table knows it.
	row *catalog.Output
	by  authority
}

// keep notes a path that is not disposable. Outside any output there is nothing to note.
func (o *output) keep(rel string) {
	if o != nil {
		o.Keep = append(o.Keep, rel)
	}
}

// A lump is a directory that would be output if it were ignored. Its new files are reported as one item.
type lump struct {
	dir   string
	files []string
	from  []probe.Answer
}

// mayBeOutputByName reports whether a directory's path alone gives cause to hope that it need not be walked.
func (s *sweep) mayBeOutputByName(dir string) bool {
	return slices.Contains(alwaysDisposable, path.Base(dir)) ||
		slices.ContainsFunc(s.Disposable, func(value string) bool { return fits(value, dir) }) ||
		slices.ContainsFunc(catalog.OutputsNamed(dir), func(row *catalog.Output) bool { return row.Names[0] != "*" })
}

// askAboutCandidates asks what a listing does not show of the directories that may be output.
func (s *sweep) askAboutCandidates(t *inquiry.Task, dirs []listed) {
	var doubtful []string
	parents, markers := map[string]bool{}, map[string]bool{}
	for _, d := range dirs {
		if s.waiting[d.Text].output != nil || d.Kind != listing.Opened && d.Kind != listing.Cache {
			continue
		}
		row, _ := s.rowFor(d)
		if !s.isIgnored(d.Text) && s.above[d.Text].ignored && (row != nil || s.mayBeOutputByName(d.Text)) {
			doubtful = append(doubtful, d.Text)
		}
		// A marker would add only the command that makes it again, which a deep reading is asked for.
		if s.namedDisposable(d.Text) && s.isIgnored(d.Text) && path.Base(d.Text) == "node_modules" && !s.Deep {
			continue
		}
		for _, row := range catalog.OutputsNamed(d.Text) {
			for _, marker := range row.Beside {
				parents[path.Dir(d.Text)], markers[marker] = true, true
			}
		}
	}
	t.Together(func(t *inquiry.Task) {
		for _, dir := range s.ignoresAnyFile(t, doubtful) {
			s.anyFileIgnored[dir] = true
		}
	}, func(t *inquiry.Task) {
		s.findMarkers(t, slices.Sorted(maps.Keys(parents)), slices.Sorted(maps.Keys(markers)))
	})
}

func (s *sweep) findMarkers(t *inquiry.Task, dirs, markers []string) {
	if len(dirs) == 0 {
		return
	}
	q := s.exploring(probe.ListOf(append([]string{"matching"}, markers...)...), dirs)
	got := inquiry.Get(t, s.Ledger, q, parse.Directories(dirs))
	if !got.OK {
		return
	}
	for _, d := range got.Value {
		for _, entry := range d.Entries {
			if entry.Kind != listing.Dir {
				s.beside[d.Text] = append(s.beside[d.Text], path.Base(entry.Text))
			}
		}
	}
}

// rowFor returns the row of the table whose marker a directory has. If the directory
// also has entries that the row's command does not make, it is somebody's project.
func (s *sweep) rowFor(d listed) (row *catalog.Output, project bool) {
	inside := d.Names()
	for _, candidate := range catalog.OutputsNamed(d.Text) {
		switch {
		case !candidate.Marked(s.beside[path.Dir(d.Text)], inside):
		case candidate.Foreign(inside) != "":
			return nil, true
		case row == nil:
			row = candidate
		}
	}
	return row, false
}

// enter returns the surroundings of a directory's entries.
func (s *sweep) enter(d listed, around surroundings) surroundings {
	row, project := s.rowFor(d)
	around.dependencies = around.dependencies || row != nil && row.Dependencies || catalog.HoldsDependencies(d.Text, d.Names())
	if around.output != nil || !s.index.known || s.index.dirs[d.Text] {
		return around
	}
	isIgnored := s.isIgnored(d.Text) || s.anyFileIgnored[d.Text]
	by := s.dirCalledDisposable(d.Text, isIgnored)
	// A cache that ignores itself, as many do, is not listed by status, but its tag is.
	tagged := d.Kind == listing.Cache && s.isIgnored(d.Text+"/CACHEDIR.TAG") && !project
	if tagged || isIgnored && row != nil && !s.Strict || s.isBytecode(d) {
		by = builtIn
	}
	c, _ := s.classOf(d.Text)
	switch {
	case by != nobody:
		around.output = &output{Output: finding.Output{Dir: d.Text}, row: row, by: by}
		if row != nil {
			around.output.Command = row.Remake(words.Command(asOperand(path.Base(d.Text))))
		}
		s.outputs = append(s.outputs, around.output)
	case row != nil && c == untracked && !isIgnored && around.lump == nil:
		around.lump = &lump{dir: d.Text}
		s.lumps = append(s.lumps, around.lump)
	}
	return around
}

// asOperand keeps a command from taking a directory's name for a flag.
func asOperand(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}

// isBytecode reports whether a directory is a __pycache__ with ignored .pyc files and nothing else.
func (s *sweep) isBytecode(d listed) bool {
	return path.Base(d.Text) == "__pycache__" && (s.isIgnored(d.Text) || s.above[d.Text].ignored) &&
		!slices.ContainsFunc(d.Entries, func(r listing.Record) bool { return r.Kind != listing.File || path.Ext(r.Text) != ".pyc" })
}

func (s *sweep) reportLumps() {
	for _, l := range s.lumps {
		if len(l.files) == 0 {
			continue
		}
		slices.Sort(l.files)
		item := finding.Item{Name: l.dir + "/", Files: len(l.files), Under: l.files, State: finding.New}
		s.found.uncommitted.add(item, append(l.from, s.Status.Answer)...)
		s.Work.Output = append(s.Work.Output, l.dir)
	}
	slices.Sort(s.Work.Output)
}
