package rescue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
)

// restoredDir lies beside the fresh clone, which so stays clean.
const restoredDir = "../rescued/"

// A step is commands of which each may run only if the one before succeeded.
// That keeps a second run from writing over a directory that the first restored.
type step []string

func (s step) join(and string) string { return strings.Join(s, and) }

// gitIn returns a function that spells git commands for a directory.
func gitIn(dir string) func(...string) string {
	return func(args ...string) string {
		if dir != "." {
			args = append([]string{"-C", dir}, args...)
		}
		return "git " + words.Command(args...)
	}
}

// restore returns the steps that bring a bundle's work back. They only add:
// refs, branches under rescued/, stash entries and new directories.
func (repo *repository) restore(b Bundle) []step {
	git, gitDir := gitIn(b.RestoredTo), `"$(`+gitIn(b.RestoredTo)("rev-parse", "--path-format=absolute", "--git-common-dir")+`)"`
	var fetch step
	switch m, hasRemote := repo.remote(); {
	case b.RestoredTo == ".":
	case hasRemote:
		fetch = step{"git " + words.Command("clone", "--no-checkout", "--origin=origin", "--", repo.urls[m.Name], b.RestoredTo)}
	default:
		fetch = step{"git " + words.Command("init", "--object-format="+repo.git.format(), b.RestoredTo)}
	}
	fetch = append(fetch, repo.fetchPrerequisites(b)...)
	for _, id := range repo.cutOff {
		fetch = append(fetch, "echo "+id+" >>"+gitDir+"/shallow")
	}
	if b.LFS != "" {
		// The user's own config may keep them elsewhere, by a path from the git directory.
		storage := `"$(git config lfs.storage || echo lfs)"`
		fetch = append(fetch, "(cd "+gitDir+" && mkdir -p "+storage+` && cp -R "$RESCUE/`+b.LFS+`/objects" `+storage+")")
	}
	refspecs := []string{refPrefix + "*:" + refPrefix + "*"}
	for _, kind := range []Kind{Branch, Detached} {
		if slices.ContainsFunc(b.Refs, func(r Ref) bool { return r.Kind == kind }) {
			refspecs = append(refspecs, refPrefix+string(kind)+"/*:refs/heads/rescued/"+string(kind)+"/*")
		}
	}
	steps := []step{append(fetch, git("fetch", "--no-recurse-submodules")+` "$RESCUE/`+b.File+`" `+words.Command(refspecs...))}
	for _, r := range slices.Backward(repo.refs) { // the oldest entry first
		if r.subject != "" {
			steps = append(steps, step{git("stash", "store", "--message="+words.Line(r.subject), r.name)})
		}
	}
	for _, t := range repo.trees {
		if t.files != "" {
			steps = append(steps, t.restore(b))
		}
	}
	return steps
}

// fetchPrerequisites returns nothing if every fresh clone has them. Otherwise it asks
// for them by id, which works whatever ref they are on, and turns to the other
// remotes only if the first lacks one.
func (repo *repository) fetchPrerequisites(b Bundle) step {
	if repo.basis.lasting || len(b.Prerequisites) == 0 {
		return nil
	}
	fetch := gitIn(b.RestoredTo)("fetch", "--no-recurse-submodules")
	byID := fetch + " origin " + strings.Join(b.Prerequisites, " ")
	first, _ := repo.remote()
	others, taken := "", names{}
	for _, m := range repo.store.Remotes {
		if repo.basis.wide && m.Distrust == "" && m.Name != first.Name {
			others += fetch + " " + words.Command("--", repo.urls[m.Name], "refs/heads/*:refs/remotes/rescued/"+taken.take(m.Name)+"/*") + "; "
		}
	}
	if others == "" {
		return step{byID}
	}
	return step{"{ " + byID + " || { " + others + byID + "; }; }"}
}

// rawFiles writes each changed regular file straight from its blob.
const rawFiles = `for f; do if [ -f "./$f" ] && [ ! -h "./$f" ]; then git cat-file blob "$0:$f" >"./$f" || exit; fi; done`

// restore returns the step that makes a worktree with the same HEAD, index and files.
func (t *tree) restore(b Bundle) step {
	dir := restoredDir + t.name
	git, fromRepository := gitIn(dir), dir
	if b.RestoredTo != "." {
		fromRepository = "../" + t.name
	}
	s := step{gitIn(b.RestoredTo)("worktree", "add", "--no-checkout", "--detach", fromRepository, cmp.Or(t.head, t.files))}
	if t.head == "" {
		s = append(s, git("symbolic-ref", "HEAD", "refs/heads/rescued/unborn/"+t.name))
	}
	s = append(s, git("-c", "core.autocrlf=false", "-c", "core.eol=lf", "read-tree", "--reset", "-u", t.files))
	if t.converted {
		s = append(s, "(cd "+dir+" && git diff-tree -r -z --root --no-commit-id --name-only "+t.files+" | xargs -0 sh -c '"+rawFiles+"' "+t.files+")")
	}
	if staged := cmp.Or(t.staged, t.head); !t.allStaged && staged == "" {
		// Not read-tree --empty, after which git fsck can miss the empty tree.
		s = append(s, git("ls-files", "-z")+" | "+git("update-index", "-z", "--force-remove", "--stdin"))
	} else if !t.allStaged {
		s = append(s, git("read-tree", "--reset", staged))
	}
	if t.conflicts != "" {
		s = append(s, git("cat-file", "blob", t.conflicts+":"+stagesFile)+" | "+git("update-index", "-z", "--index-info"))
	}
	if len(t.index.intended) > 0 {
		s = append(s, git(append([]string{"--literal-pathspecs", "add", "--intent-to-add", "--force", "--"}, t.index.intended...)...))
	}
	return s
}
