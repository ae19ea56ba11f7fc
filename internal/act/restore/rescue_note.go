package restore

// This file reads a rescue that has no manifest, as version 1 of the rescue wrote them. The refs of its
// bundles say most of what is needed. The rest is read from the commands of its note, which are never run.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/manifest"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
)

const (
	cloneBundle = "work.bundle"
	// shellWord matches one argument as package words quotes it.
	shellWord = `(?:[^\s'"\\$]|\\.|'[^']*'|"\$\(printf '[^']*'\)"|\$'\\n')+`
)

var (
	shellWords = lazy.Regexp(shellWord)
	shellPart  = lazy.Regexp(`"\$\(printf '([^']*)'\)"|\$'\\n'|'([^']*)'|\\(.)`)
	octalByte  = lazy.Regexp(`\\[0-3][0-7]{2}`)

	noteClone   = lazy.Regexp(`^git clone --no-checkout --origin=origin -- (` + shellWord + `) `)
	noteOthers  = lazy.Regexp(` -- (` + shellWord + `) 'refs/heads/\*:refs/remotes/rescued/([\w-]+)/\*'`)
	noteShallow = lazy.Regexp(`echo ([0-9a-f]{40,64}) >>`)
	noteFetch   = lazy.Regexp(`fetch --no-recurse-submodules "\$RESCUE/([\w-]+\.bundle)"`)
	noteTree    = lazy.Regexp(`^git (?:-C \S+ )?worktree add --no-checkout --detach \S*/([\w-]+) (\S+) `)
	noteReset   = lazy.Regexp(`&& git -C \S+ (read-tree --reset \S|ls-files -z \|)`)
	noteIntent  = lazy.Regexp(` --literal-pathspecs add --intent-to-add --force -- (.*)$`)
)

// unquote returns the text that a shell would make of one word.
func unquote(word string) manifest.Text {
	return manifest.Text(shellPart().ReplaceAllStringFunc(word, func(part string) string {
		m := shellPart().FindStringSubmatch(part)
		if part == `$'\n'` {
			return "\n"
		}
		return m[2] + m[3] + octalByte().ReplaceAllStringFunc(m[1], func(escape string) string {
			n, _ := strconv.ParseUint(escape[1:], 8, 8) // the pattern allows only a byte
			return string([]byte{byte(n)})
		})
	}))
}

// A note has the steps of RESTORE.md: the one that fetches each bundle, and the one that makes each working tree.
type note struct{ fetches, trees map[string]string }

func (f rescueFiles) readNote() (note, error) {
	text, err := f.readText(manifest.Note)
	_, commands, _ := strings.Cut(string(text), "\n```sh\n")
	n := note{fetches: map[string]string{}, trees: map[string]string{}}
	for step := range strings.SplitSeq(strings.ReplaceAll(commands, " &&\n  ", " && "), "\n") {
		if m := noteTree().FindStringSubmatch(step); m != nil {
			n.trees[m[1]] = step
		} else if m := noteFetch().FindStringSubmatch(step); m != nil {
			n.fetches[m[1]] = step
		}
	}
	return n, err
}

func (f rescueFiles) manifestFromNote(ctx context.Context, runner git.Runner) (manifest.Manifest, error) {
	var m manifest.Manifest
	n, err := f.readNote()
	if err != nil {
		return m, err
	}
	names, _ := fs.Glob(f.FS, "submodule-*.bundle") // the pattern is valid
	if f.has(cloneBundle) {
		names = append([]string{cloneBundle}, names...)
	}
	if len(names) == 0 || len(names)+len(n.trees) > mostDirectories {
		return m, errors.New("it has no " + manifest.File + ", and no bundle or too many")
	}
	for _, name := range slices.Sorted(maps.Keys(n.fetches)) {
		if !slices.Contains(names, name) {
			return m, fmt.Errorf("its note names %s, but that or %s is missing", name, manifest.File)
		}
	}
	for _, name := range names {
		repo, err := f.describeBundle(ctx, runner, name, n)
		if err != nil {
			return m, err
		}
		m.Repositories = append(m.Repositories, repo)
	}
	return m, nil
}

func (f rescueFiles) describeBundle(ctx context.Context, runner git.Runner, name string, n note) (manifest.Repository, error) {
	b, err := f.openBundle(name)
	if err != nil {
		return manifest.Repository{}, err
	}
	defer b.Close()
	stem := strings.TrimSuffix(name, ".bundle")
	repo := manifest.Repository{Path: manifest.Text(stem), Bundle: name, ObjectFormat: b.objectFormat, Remotes: remotesOf(n.fetches[name])}
	if name != cloneBundle {
		// The note does not have the submodule's real path. No worktree is named "/", so it goes beside the clone.
		repo.Submodule, repo.In = true, "/"
	}
	if f.has(stem + ".lfs") {
		repo.LFS = stem + ".lfs"
	}
	for _, m := range noteShallow().FindAllStringSubmatch(n.fetches[name], -1) {
		repo.Shallow = append(repo.Shallow, m[1])
	}
	objects := map[string]string{}
	for _, ref := range b.refs {
		objects[strings.TrimPrefix(ref.Name, "refs/rescue/")] = ref.Object
	}
	conflicts := map[int]string{}
	for _, ref := range b.refs {
		short := strings.TrimPrefix(ref.Name, "refs/rescue/")
		kind, leaf, _ := strings.Cut(short, "/")
		named := manifest.Ref{Name: manifest.Text(branchPrefix + "rescued/" + short), Object: ref.Object}
		switch {
		case kind == "worktree" && n.trees[leaf] != "":
			conflicts[len(repo.Worktrees)] = objects["conflicts/"+leaf]
			repo.Worktrees = append(repo.Worktrees, treeOf(leaf, n.trees[leaf], objects))
			continue
		case (kind == "staged" || kind == "conflicts") && n.trees[leaf] != "":
			continue
		case kind == "stash":
			repo.Stashes = append(repo.Stashes, manifest.Stash{Commit: ref.Object})
			continue
		case kind == "branch":
			named.Name = manifest.Text(branchPrefix + leaf)
		case kind == "ref":
			named.Name = manifest.Text("refs/" + leaf)
		}
		repo.Refs = append(repo.Refs, named)
	}
	slices.Reverse(repo.Stashes) // the bundle has the newest first
	for i, w := range repo.Worktrees {
		repo.Worktrees[i].Branch = onlyBranchAt(repo.Refs, w)
		if w.Name == "clone" || repo.Submodule && len(repo.Worktrees) == 1 {
			repo.Worktrees[i].Name = "" // the main working tree
		}
	}
	return repo, findSides(ctx, runner, b, repo.Worktrees, conflicts)
}

func remotesOf(step string) []manifest.Remote {
	var remotes []manifest.Remote
	if m := noteClone().FindStringSubmatch(step); m != nil {
		remotes = append(remotes, manifest.Remote{Name: "origin", URL: unquote(m[1]), Fetch: true})
	}
	for _, m := range noteOthers().FindAllStringSubmatch(step, -1) {
		remotes = append(remotes, manifest.Remote{Name: manifest.Text("rescued-" + m[2]), URL: unquote(m[1]), Fetch: true})
	}
	return remotes
}

// treeOf reads the step that makes a working tree. If the step does not reset the index, all files were staged.
func treeOf(name, step string, objects map[string]string) manifest.Worktree {
	w := manifest.Worktree{Name: manifest.Text(name), Files: objects["worktree/"+name], Staged: objects["staged/"+name]}
	if start := noteTree().FindStringSubmatch(step)[2]; parse.IsID(start) {
		w.Head = start
	} else {
		w.Branch = manifest.Text(branchPrefix + "rescued/unborn/" + name)
	}
	if !noteReset().MatchString(step) {
		w.Staged = w.Files
	}
	if m := noteIntent().FindStringSubmatch(step); m != nil {
		for _, word := range shellWords().FindAllString(m[1], -1) {
			w.Intended = append(w.Intended, unquote(word))
		}
	}
	return w
}

// onlyBranchAt guesses a working tree's branch, which the note does not have. With no rescued branch
// at its HEAD, or with several, it stays detached.
func onlyBranchAt(refs []manifest.Ref, w manifest.Worktree) manifest.Text {
	at := slices.DeleteFunc(slices.Clone(refs), func(ref manifest.Ref) bool {
		return ref.Object != w.Head || !isRefUnder(ref.Name, branchPrefix)
	})
	if len(at) != 1 {
		return w.Branch
	}
	return at[0].Name
}

// findSides fills in the conflicts of working trees, given the commit that has each one's directories
// base, ours and theirs. It reads the pack into a temporary repository, since the plan may write nowhere else.
func findSides(ctx context.Context, runner git.Runner, b bundle, trees []manifest.Worktree, commits map[int]string) error {
	var scratch git.Repository
	for i := range trees {
		if commits[i] == "" {
			continue
		}
		if scratch.GitDir == "" {
			dir, err := os.MkdirTemp("", "converge-gate-restore-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			scratch = git.Repository{Runner: runner, GitDir: dir, Scratch: true}
			if err := scratch.Run(ctx, git.Call{Op: git.Init, Values: []string{b.objectFormat}}); err != nil {
				return err
			}
			if err := scratch.Run(ctx, git.Call{Op: git.IndexPack, Input: b.pack}); err != nil {
				return err
			}
		}
		sides, err := scratch.Describe(ctx, []string{commits[i] + ":base", commits[i] + ":ours", commits[i] + ":theirs"})
		if err != nil {
			return err
		}
		for n, side := range sides {
			if side.Type == "tree" {
				trees[i].Conflict[n] = side.ID
			}
		}
		if trees[i].Conflict == [3]string{} {
			return fmt.Errorf("the conflicts of %s cannot be read", words.Name(string(trees[i].Name)))
		}
	}
	return nil
}
