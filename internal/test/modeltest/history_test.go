//go:build unix

package modeltest

import (
	"maps"
	"slices"
	"strings"
)

// A version is one state of one path. A deletion has a mode and an id of zeros.
type version struct{ path, mode, id string }

type commit struct {
	parents []string
	wrote   []version
}

// A history is the commits that some revisions reach, and every version in them.
type history struct {
	commits  map[string]*commit
	versions map[version]bool
}

func (w *world) readHistory(gitDir string, revisions ...string) history {
	h := history{map[string]*commit{}, map[version]bool{}}
	args := slices.Concat([]string{"log", "--format=%H %P", "--raw", "-m", "--root", "--no-abbrev", "--no-renames"}, revisions, []string{"--"})
	var current *commit
	for _, line := range split(w.git(gitDir, args...), "\n") {
		meta, path, isWrite := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		if isWrite {
			v := version{path, fields[1], fields[3]}
			current.wrote, h.versions[v] = append(current.wrote, v), true
		} else if known := h.commits[fields[0]]; known != nil { // a merge is listed once for each parent
			current = known
		} else {
			current = &commit{parents: fields[1:]}
			h.commits[fields[0]] = current
		}
	}
	return h
}

// add takes in the history of another repository.
func (h history) add(other history) {
	maps.Copy(h.commits, other.commits)
	maps.Copy(h.versions, other.versions)
}

// elsewhere is what would outlive the machine: the forge, and the one other remote that is honest.
func (w *world) elsewhere() history { return w.withHonestRemote(w.readHistory(w.forge, "--all")) }

func (w *world) withHonestRemote(h history) history {
	if honest := w.root + "/honest.git"; exists(honest) {
		h.add(w.readHistory(honest, "--all"))
	}
	return h
}

// reach returns the commits that the tips reach.
func (h history) reach(tips ...string) map[string]bool {
	seen := map[string]bool{}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id], queue = true, append(queue, h.commits[id].parents...)
		}
	}
	return seen
}

// versionsOf returns all that some commits wrote.
func (h history) versionsOf(commits map[string]bool) map[version]bool {
	versions := map[version]bool{}
	for id := range commits {
		for _, v := range h.commits[id].wrote {
			versions[v] = true
		}
	}
	return versions
}
