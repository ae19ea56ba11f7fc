package restore

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
)

const (
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
	// otherPrefix takes the refs that could mean something to git or to the gate under their own
	// names. A ref under refs/replace changes history, and one under refs/remotes looks pushed.
	otherPrefix = "refs/restored/"
)

var (
	// refusedInRef matches what git check-ref-format refuses, and a name that looks like an option or like HEAD.
	refusedInRef = lazy.Regexp(`[ ~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^[-/]|[./]$|^(?i:@|HEAD|)$`)
	notInSlug    = lazy.Regexp(`[^A-Za-z0-9_]+`)
)

// slug makes any text into a word that is safe in a ref and in a path: "fix/login" becomes "fix-login".
func slug(text string) string {
	const longest = 60
	word := notInSlug().ReplaceAllString(text, "-")
	word = strings.Trim(word[:min(len(word), longest)], "-")
	return cmp.Or(word, "unnamed")
}

// variant returns the nth choice for a name or a path: "main", "main-restored", "main-restored-2" and so on.
func variant(name string, n int) string {
	switch n {
	case 0:
		return name
	case 1:
		return name + "-restored"
	}
	return name + "-restored-" + strconv.Itoa(n)
}

// nextVariant returns the number of the choice to try after the nth. After the hundredth it skips ahead to the
// number of names in use, so that a crafted rescue with one name many times over does not take hours to plan.
func nextVariant(n, namesInUse int) int {
	const mostInTurn = 100
	if n < mostInTurn {
		return n + 1
	}
	return max(n+1, namesInUse)
}

// safeRef splits the name of a saved ref into a place where restore may write, and a name that is valid there.
func safeRef(full string) (prefix, name string) {
	prefix, name = otherPrefix, strings.TrimPrefix(full, "refs/")
	for _, harmless := range []string{branchPrefix, tagPrefix, "refs/notes/", otherPrefix} {
		if rest, ok := strings.CutPrefix(full, harmless); ok {
			prefix, name = harmless, rest
		}
	}
	if refusedInRef().MatchString(name) || !words.Printable(name) {
		name = variant(slug(name), 1)
	}
	return prefix, name
}

// refNames knows which names a repository's refs have, and which the plan has given away.
type refNames struct {
	// objects has what each ref points at. It has "" for a branch that is checked out and has no commit.
	objects    map[string]string
	checkedOut map[string]bool
	// taken and parents have the refs, and the directories above them, in lower case.
	// Some file systems keep Login and login in one file.
	taken, parents map[string]bool
}

func newRefNames() *refNames {
	return &refNames{objects: map[string]string{}, checkedOut: map[string]bool{}, taken: map[string]bool{}, parents: map[string]bool{}}
}

// read adds the refs that a repository has.
func (r *refNames) read(ctx context.Context, repo git.Repository) error {
	worktrees, err := repo.Text(ctx, git.Call{Op: git.ListWorktrees})
	if err != nil {
		return err
	}
	for _, line := range split(worktrees, '\n') {
		if branch, ok := strings.CutPrefix(line, "branch "); ok {
			r.add(branch, "")
			r.checkedOut[branch] = true
		}
	}
	refs, err := repo.Text(ctx, git.Call{Op: git.ListNamedRefs, Revisions: []string{"refs/"}})
	for _, line := range split(refs, '\n') {
		id, name, _ := strings.Cut(line, " ")
		r.add(name, id)
	}
	return err
}

func (r *refNames) add(ref, object string) {
	r.objects[ref] = object
	r.taken[strings.ToLower(ref)] = true
	for dir := range paths.Upward(paths.Dir(strings.ToLower(ref))) {
		r.parents[dir] = true
	}
}

// forgetUnborn frees the names of the branches that have no commit.
func (r *refNames) forgetUnborn() {
	clear(r.checkedOut)
	for ref, object := range r.objects {
		if object == "" {
			delete(r.objects, ref)
			delete(r.taken, strings.ToLower(ref))
		}
	}
}

// choose returns the first variant of a name that is free, or else that exists and will do.
// A free name is recorded as pointing at the object.
func (r *refNames) choose(saved, object string, willDo func(ref, at string) bool) (ref string, isNew bool) {
	prefix, name := safeRef(saved)
	if r.isUnderRef(prefix + name) {
		// A branch fix leaves no room for fix/login, whatever is added to the end.
		name = strings.ReplaceAll(name, "/", "-")
	}
	for n := 0; ; n = nextVariant(n, len(r.taken)) {
		ref = prefix + variant(name, n)
		if at, exists := r.objects[ref]; exists && willDo(ref, at) {
			return ref, false
		}
		if lower := strings.ToLower(ref); !r.taken[lower] && !r.parents[lower] {
			r.add(ref, object)
			return ref, true
		}
	}
}

func (r *refNames) isUnderRef(ref string) bool {
	for dir := range paths.Upward(paths.Dir(strings.ToLower(ref))) {
		if r.taken[dir] {
			return true
		}
	}
	return false
}
