//go:build unix

package modeltest

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
)

// Each step that writes a secret gives it a number of its own.
var (
	// unlistedMark matches what the steps unlisted and unlisted_key write.
	unlistedMark = regexp.MustCompile(`unlisted-\d+|Bc3Lp5Hd\d+`)
	// mark also matches what the steps secret and token write.
	mark = regexp.MustCompile(`marked-\d+|ghp_Marked\w+|` + unlistedMark.String())
)

// publishedMarks returns the marked secrets in the names of the remotes' refs, and in all their objects, reachable or not.
func (w *world) publishedMarks() (marks []string) {
	remotes, err := filepath.Glob(w.root + "/*.git")
	w.check(err)
	for _, gitDir := range remotes {
		// A remote that borrows the clone's objects would list those as its own.
		objects := []string{"cat-file", "--batch-all-objects", "--batch"}
		if exists(gitDir + "/objects/info/alternates") {
			objects = []string{"log", "--all", "-p", "-m", "--text"}
		}
		marks = append(marks, mark.FindAllString(w.git(gitDir, objects...)+w.git(gitDir, "for-each-ref"), -1)...)
	}
	return marks
}

// requireNoUnlistedSecret judges the saves among the steps. No other step can push such a secret.
func (w *world) requireNoUnlistedSecret() {
	if secret := unlistedMark.FindString(w.git(w.forge, "cat-file", "--batch-all-objects", "--batch")); secret != "" {
		w.Fatalf("a step published the secret %s", secret)
	}
}

// requireNoLeak fails if a remote has a marked secret other than those that are known.
func (w *world) requireNoLeak(who string, known []string) {
	for _, secret := range w.publishedMarks() {
		if !slices.Contains(known, secret) {
			w.Fatalf("%s published the secret %s", who, secret)
		}
	}
}

// secretByName reports whether a path is one of the steps' likely secrets.
func secretByName(file string) bool {
	return slices.Contains(keys, file) || path.Ext(file) == ".env" || path.Ext(file) == ".pem"
}
