package save

import (
	"os"
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
)

const inOutput = "an environment or build output"

var (
	// installedNames are the directories into which package managers install.
	installedNames = []string{"node_modules", "bower_components", "site-packages", "dist-packages", "__pypackages__", "_opam"}
	// environmentMarkers are paths inside an environment. Those of older versions of virtualenv have no pyvenv.cfg.
	environmentMarkers = []string{"pyvenv.cfg", "conda-meta", "bin/activate_this.py", "Scripts/activate_this.py", "lib/perl5"}
	// environmentParts are what an environment adds to a project's own directory, as after "python -m venv .".
	environmentParts = []string{"bin", "Scripts", "lib", "lib64", "Lib", "include", "Include", "share", "etc", "conda-meta"}
)

// An outputFinder tells which directories of a batch a tool has filled. It is stricter than the table
// by which check calls a directory disposable, since a wrong guess here only keeps a file from being pushed.
type outputFinder struct {
	*batch
	// entries has the names in each directory, as far as the batch's own paths show them. A stash entry has nothing else to go by.
	entries map[string][]string
	listed  map[string]bool
	known   map[string]bool
}

func newOutputFinder(b *batch) outputFinder {
	f := outputFinder{batch: b, entries: map[string][]string{}, listed: map[string]bool{}, known: map[string]bool{}}
	for _, name := range b.names {
		for p := range paths.Upward(name) {
			if f.listed[p] {
				break
			}
			f.listed[p] = true
			f.entries[path.Dir(p)] = append(f.entries[path.Dir(p)], path.Base(p))
		}
	}
	return f
}

// around returns the outermost such directory around a new file, or "".
func (f outputFinder) around(c *candidate) string {
	for _, dir := range slices.Backward(slices.Collect(paths.Upward(path.Dir(c.name)))) {
		if _, asked := f.known[dir]; !asked {
			f.known[dir] = f.isOutput(dir)
		}
		// Many projects commit a directory such as vendor, so its name counts only until git is shown a file in it.
		vendored := c.origin == untracked && !f.project.Tracks(dir) && catalog.HoldsDependencies(dir, nil)
		if f.known[dir] || vendored {
			return dir
		}
	}
	return ""
}

func (f outputFinder) isOutput(dir string) bool {
	switch {
	case slices.Contains(installedNames, path.Base(dir)), f.has(dir, "CACHEDIR.TAG"):
		return true
	case f.established[dir]:
		return false
	case f.isEnvironment(dir), slices.Contains(environmentParts, path.Base(dir)) && f.isEnvironment(path.Dir(dir)):
		return true
	}
	return slices.ContainsFunc(catalog.OutputsNamed(dir), func(row *catalog.Output) bool {
		return row.Marked(nil, f.entries[dir]) && row.Foreign(f.entries[dir]) == ""
	})
}

func (f outputFinder) isEnvironment(dir string) bool {
	return slices.ContainsFunc(environmentMarkers, func(marker string) bool { return f.has(dir, marker) })
}

// has also looks on disk, since the marker itself may be ignored, waived or older than the baseline.
func (f outputFinder) has(dir, marker string) bool {
	name := path.Join(dir, marker)
	if f.listed[name] || f.top == "" {
		return f.listed[name]
	}
	_, err := os.Lstat(f.top + "/" + name)
	return err == nil
}

// directoriesOf returns the directories above some of a commit's entries. Each has a file, at some depth.
func directoriesOf(files map[string]parse.Content) map[string]bool {
	dirs := map[string]bool{}
	for name := range files {
		for dir := path.Dir(name); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return dirs
}
