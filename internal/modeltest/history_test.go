//go:build unix

package modeltest

import (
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
	gitDir   string
	commits  map[string]*commit
	versions map[version]bool
}

func (w *world) readHistory(gitDir string, revisions ...string) history {
	h := history{gitDir, map[string]*commit{}, map[version]bool{}}
	args := slices.Concat([]string{"log", "--format=%H %P", "--raw", "-m", "--root", "--no-abbrev", "--no-renames"}, revisions, []string{"--"})
	var current *commit
	for _, line := range split(w.git(gitDir, args...), "\n") {
		meta, path, isWrite := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		if isWrite {
			v := version{path, fields[1], fields[3]}
			current.wrote, h.versions[v] = append(current.wrote, v), true
		} else if current = h.commits[fields[0]]; current == nil { // a merge is listed once for each parent
			current = &commit{parents: fields[1:]}
			h.commits[fields[0]] = current
		}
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

// hasEveryVersion reports whether nothing but the commits themselves is missing
// from h, of all that a tip of local reaches.
func (h history) hasEveryVersion(local history, tip string) bool {
	for id := range local.reach(tip) {
		if slices.ContainsFunc(local.commits[id].wrote, func(v version) bool { return !h.versions[v] }) {
			return false
		}
	}
	return true
}

// netChangeLanded reports whether every line that a tip adds and every file that it
// deletes, all told, was also added or deleted on the forge's main.
func (w *world) netChangeLanded(tip string) bool {
	landed := changedLines(w.git(w.forge, "log", "--format=", "-p", "-m", "-U0", "--no-renames", "main", "--"))
	for line := range changedLines(w.git(w.clone+"/.git", "diff", "-U0", "--no-renames", "origin/main..."+tip, "--")) {
		if !landed[line] {
			return false
		}
	}
	return true
}

// changedLines returns the lines that a patch adds and the files that it deletes, each with its file.
func changedLines(patch string) map[string]bool {
	lines, file := map[string]bool{}, ""
	for _, line := range split(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff "):
			file = line
		case strings.HasPrefix(line, "deleted file"):
			lines[file+" deleted"] = true
		case line[0] == '+' && !strings.HasPrefix(line, "+++"):
			lines[file+" "+line] = true
		}
	}
	return lines
}
