// Package manifest is the format of manifest.json, the file in which a rescue tells restore how the
// objects in its bundles were arranged: which branch pointed where, and what each worktree had.
//
// A manifest may come from anyone. Package restore checks each name in it before using it.
package manifest

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

const (
	// File is the manifest's name in the directory of a rescue.
	File = "manifest.json"
	// Note is the name of the file that tells a person what the rescue holds. It is written last.
	Note = "RESTORE.md"
	// Schema names this version of the format. Keys may be added within it.
	Schema = "converge-gate.manifest/1"
)

// Text is a name, byte for byte. In JSON it is a string, or {"base64": "..."} if it is not UTF-8.
type Text = transcripts.Text

// A Manifest describes one rescue.
type Manifest struct {
	Schema string `json:"schema"`
	// Recursive is set for a rescue of a whole directory. All its repositories are made anew.
	Recursive    bool         `json:"recursive,omitempty"`
	Repositories []Repository `json:"repositories"`
}

// A Repository is a clone, a bare repository or a submodule. Objects are named by their full ids.
type Repository struct {
	// Path is where it goes if it is made anew, from the directory in which restore runs.
	Path Text `json:"path"`
	// Submodule is set only in a plain rescue. Path then starts at the clone's worktree with the name In.
	Submodule bool `json:"submodule,omitempty"`
	In        Text `json:"in,omitempty"`
	// BareHead is set for a repository without a main working tree. It is the branch that HEAD names.
	BareHead     Text   `json:"bareHead,omitempty"`
	ObjectFormat string `json:"objectFormat"`
	// Bundle and LFS are names in the directory of the rescue.
	Bundle string `json:"bundle,omitempty"`
	LFS    string `json:"lfs,omitempty"`
	// Shallow are the commits in the bundle whose parents no remote is known to have.
	Shallow []string `json:"shallow,omitempty"`
	// Remotes come in the order in which to fetch from them.
	Remotes []Remote `json:"remotes,omitempty"`
	Refs    []Ref    `json:"refs,omitempty"`
	// Fetched are the tags that are not at risk, and the tracking refs of the remotes without Fetch.
	// Only a new repository gets them.
	Fetched []Ref `json:"fetched,omitempty"`
	// Stashes has the oldest entry first.
	Stashes   []Stash    `json:"stashes,omitempty"`
	Worktrees []Worktree `json:"worktrees,omitempty"`
	// Clean is the main working tree, if it had nothing to save. Only a new repository checks it out.
	Clean *Worktree `json:"clean,omitempty"`
	// Exclude is the content of info/exclude, without which some ignored files would come back as untracked.
	Exclude Text `json:"exclude,omitempty"`
}

// A Remote has either a URL without credentials, or the Path of another repository of the same rescue.
type Remote struct {
	Name Text `json:"name"`
	URL  Text `json:"url,omitempty"`
	Path Text `json:"path,omitempty"`
	// Fetch is set if the remote is expected to outlast the rescued disk, so that the bundle may build on it.
	Fetch bool `json:"fetch,omitempty"`
	// DefaultBranch is the short name of the branch that the remote's HEAD named.
	DefaultBranch Text `json:"defaultBranch,omitempty"`
}

// A Ref has its full name, such as refs/heads/login.
type Ref struct {
	Name   Text   `json:"name"`
	Object string `json:"object"`
	// Remote and Merge are the upstream of a branch, as in git's config.
	Remote Text `json:"remote,omitempty"`
	Merge  Text `json:"merge,omitempty"`
}

// A Stash is one stash entry.
type Stash struct {
	Commit  string `json:"commit"`
	Message Text   `json:"message"`
}

// A Worktree is a working tree with its index.
type Worktree struct {
	// Name is empty for the main working tree.
	Name Text `json:"name,omitempty"`
	// Path is like that of a [Repository]. Only the linked worktrees of a recursive rescue have one.
	Path Text `json:"path,omitempty"`
	// Branch is a full name, or empty if HEAD was detached. Head is empty if the branch had no commit.
	Branch Text   `json:"branch,omitempty"`
	Head   string `json:"head,omitempty"`
	// Files is a commit of the files as they were on the disk. Staged is one of the index, or empty
	// if the index was that of Head.
	Files  string `json:"files,omitempty"`
	Staged string `json:"staged,omitempty"`
	// Conflict has the trees of the base, our side and their side of the unmerged paths.
	Conflict [3]string `json:"conflict,omitzero"`
	// Intended are the paths of git add --intent-to-add.
	Intended []Text `json:"intended,omitempty"`
	// Private are the saved files that only their owner could read, which a commit does not record.
	// If they are too many to list, it has ".", which makes the whole directory private.
	Private []Text `json:"private,omitempty"`
}

var (
	networkURL = lazy.Regexp(`^(https?|git|ssh)://(\w[\w.-]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]*)?/`)
	scpLikeURL = lazy.Regexp(`^(\w[\w.-]*@)?\w[\w.-]+:(/?[^-:/])`)
	localURL   = lazy.Regexp(`^(file://)?(/[^/]|/?[A-Za-z]:[/\\])`)
)

// UsableURL reports whether a URL may stand in a manifest: git's own transports, and absolute paths.
// Anything else could name a program, as ext::sh does, or an option of ssh, as ssh://-oProxyCommand does.
func UsableURL(url string) bool {
	return words.Printable(url) && (networkURL().MatchString(url) || scpLikeURL().MatchString(url) || localURL().MatchString(url))
}

// LocalPath returns the directory that a usable URL names, if that is on this machine.
func LocalPath(url string) (string, bool) {
	return strings.TrimPrefix(url, "file://"), localURL().MatchString(url)
}
