// Package report is the result of one reading, as plain data.
//
// It is what package gate returns, what --format json prints, and what a
// transcript's last records hold. Every renderer works from it and decides
// nothing. Site paths, names and messages are printable and on one line; fields
// that hold a real path say so, and must be escaped before they are shown.
package report

import (
	"time"

	"github.com/converge-gate/converge-gate/verdict"
)

// Schema names this version of the report. Keys may be added within it.
const Schema = "converge-gate.report/1"

// A Command says which question a reading answers.
type Command string

// The readers.
const (
	// CheckCommand asks whether the repository holds work that exists nowhere else.
	CheckCommand Command = "check"
	// RemovableCommand asks whether sites can be deleted.
	RemovableCommand Command = "removable"
	// WorktreeCommand asks the question of check about one working tree alone.
	WorktreeCommand Command = "worktree"
	// SearchCommand asks the question of check or removable about every repository
	// under a directory. Its sites are those repositories.
	SearchCommand Command = "search"
)

// A Report is the result of one reading.
type Report struct {
	Schema     string     `json:"schema"`
	Command    Command    `json:"command"`
	Outcome    Outcome    `json:"outcome"`
	Repository Repository `json:"repository"`
	// Sites are the sites in scope, each parent before its children.
	Sites []Site `json:"sites"`
	// Holdings come with those at risk first. Removable lists those of its sites.
	Holdings []Holding `json:"holdings"`
	// Notes are facts that bear on the reading without being reasons.
	Notes []string `json:"notes,omitempty"`
	// Space is set when sizes were asked for.
	Space *Space `json:"space,omitempty"`
	// Transcript is the real path of the transcript, if one was written to disk.
	Transcript string `json:"transcript,omitempty"`
	// Digest is the SHA-256 of the whole transcript.
	Digest string `json:"digest,omitempty"`
	// Files has the whole of the lists that reasons cut short. Only a reading
	// returns it: it is in neither the JSON nor the transcript's report.
	Files []Files `json:"-"`
	// Stores are the repositories that were read. Only a reading returns them, too.
	Stores []Store `json:"-"`
}

// A Store is one repository of a reading: the clone, or a submodule.
type Store struct {
	Site, Submodule string
	// CommonDir is a real path.
	CommonDir string
	// Remotes come with the one to push to first.
	Remotes []Remote
	// Elsewhere are commits that a remote is known to have.
	Elsewhere []string
	// RefOnly are the refs behind its ref-only reasons.
	RefOnly []Holding
}

// Files are the paths behind one reason about a working tree.
type Files struct {
	// Site, Submodule, Code and Tag are the reason's.
	Site, Submodule string
	Code            verdict.Code
	Tag             verdict.Tag
	// Directory and GitDir are real paths, and Head is the working tree's commit.
	Directory, GitDir, Head string
	// Paths are real and relative to Directory. One that ends in a slash stands for
	// some of the files under it. One whose change is a deletion does not exist.
	Paths []string
}

// Reasons returns every reason in the report once, in the order of the sites.
func (r Report) Reasons() []verdict.Reason {
	var all []verdict.Reason
	for _, s := range r.Sites {
		all = append(all, s.OwnReasons()...)
	}
	return all
}

// Outermost returns the removable directories that exist and lie in no other
// removable directory. Deleting them deletes everything that is removable.
func (r Report) Outermost() []Site {
	var out []Site
	covered := map[string]string{} // site path to the directory that takes it along
	for _, s := range r.Sites {
		dir, inside := covered[s.Parent]
		switch {
		case inside && (s.Directory == nil || within(dir, *s.Directory)):
			covered[s.Path] = dir
		case s.Outcome == Removable && s.Directory != nil:
			covered[s.Path] = *s.Directory
			out = append(out, s)
		}
	}
	return out
}

func within(dir, path string) bool {
	return len(path) > len(dir) && path[:len(dir)] == dir && path[len(dir)] == '/'
}

// Repository describes the clone that was read.
type Repository struct {
	// Path is the real path of the main working tree, or of a bare repository.
	Path string `json:"path"`
	// Head and Branch are those of the working tree where the reading started.
	Head       string `json:"head"`
	Branch     string `json:"branch,omitempty"`
	GitVersion string `json:"gitVersion"`
	// CommonDir is the real path of the shared git directory.
	CommonDir string     `json:"commonDir,omitempty"`
	Remotes   []Remote   `json:"remotes,omitempty"`
	Bare      *Bare      `json:"bare,omitempty"`
	LastFetch *time.Time `json:"lastFetch,omitempty"`
	// PruneExpire is git's gc.worktreePruneExpire, if it is set.
	PruneExpire string `json:"pruneExpire,omitempty"`
	// Config is the config file in force, if there is one.
	Config *Config `json:"config,omitempty"`
	// UserConfig is the user's own config file, if one is in force.
	UserConfig *Config `json:"userConfig,omitempty"`
}

// A Remote is a configured remote.
type Remote struct {
	Name string `json:"name"`
	// URL has its credentials redacted.
	URL   string   `json:"url"`
	Fetch []string `json:"fetch,omitempty"`
	// Narrow is set when Fetch leaves some of the remote's branches unmapped.
	Narrow        bool   `json:"narrow,omitempty"`
	DefaultBranch string `json:"defaultBranch,omitempty"`
	// Distrust says why the remote proves nothing. It is empty if it counts.
	Distrust string `json:"distrust,omitempty"`
}

// Bare is the sibling bare repository.
type Bare struct {
	// Path is a real path.
	Path string `json:"path"`
	// Distrust says why it proves nothing. It is empty if it counts.
	Distrust string `json:"distrust,omitempty"`
}

// Config is a config file's source and values.
type Config struct {
	Source string              `json:"source"`
	Values map[string][]string `json:"values"`
}

// Space says how much disk the sites in scope take. Hard links count once.
type Space struct {
	Total     int64  `json:"total"`
	Removable int64  `json:"removable"`
	Gains     []Gain `json:"gains,omitempty"`
}

// A Gain is what some more flags would add to the removable bytes.
type Gain struct {
	Flags string   `json:"flags"`
	Bytes int64    `json:"bytes"`
	Sites []string `json:"sites"`
}
