package parse

import (
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// An Object is an object's id and type. It is zero for an object that the repository lacks.
type Object struct{ ID, Type string }

// A Ref is a name for an object. Target is set for a symbolic ref.
type Ref struct {
	Object
	Name, Target string
}

// Refs reads the answer to a refs question.
func Refs(s string) ([]Ref, error) {
	return each(s, "\n", func(line string) (Ref, bool) {
		f := strings.Split(line, " ")
		if len(f) != 4 || !IsID(f[0]) || !strings.HasPrefix(f[2], "refs/") {
			return Ref{}, false
		}
		return Ref{Object{f[0], f[1]}, f[2], f[3]}, true
	})
}

// Objects reads the answer of cat-file --batch-check.
func Objects(s string) ([]Object, error) {
	return each(s, "\n", func(line string) (Object, bool) {
		if strings.HasSuffix(line, " missing") {
			return Object{}, true
		}
		id, kind, _ := strings.Cut(line, " ")
		return Object{id, kind}, IsID(id) && kind != ""
	})
}

// RemoteRefs reads the answer of ls-remote --symref. A symbolic ref comes once
// with only its Target, and once with only its ID.
func RemoteRefs(s string) ([]Ref, error) {
	return each(s, "\n", func(line string) (Ref, bool) {
		value, name, _ := strings.Cut(line, "\t")
		if target, ok := strings.CutPrefix(value, "ref: "); ok {
			return Ref{Name: name, Target: target}, name != ""
		}
		return Ref{Object: Object{ID: value}, Name: name}, IsID(value) && name != ""
	})
}

// A Fetched is one line of FETCH_HEAD.
type Fetched struct {
	ID, URL string
	// Ref is the ref's name on the remote, such as refs/heads/main. It is empty if the commit was fetched by its id.
	Ref string
	// NotForMerge is set if git pull would not merge this ref. Git marks a ref that way when it was
	// fetched only because a configured refspec matches it, or because it is a tag that git followed.
	NotForMerge bool
}

// fetchedKinds has the prefix of a fetched ref, by the words with which FETCH_HEAD introduces its name.
var fetchedKinds = map[string]string{"": "", "branch ": "refs/heads/", "tag ": "refs/tags/", "remote-tracking branch ": "refs/remotes/"}

// readFetchedNote takes apart a note such as "branch 'main' of https://example.com/app".
func readFetchedNote(note string) (ref, url string, ok bool) {
	kind, rest, _ := strings.Cut(note, "'")
	quoted, rest, _ := strings.Cut(rest, " ")
	prefix, isKind := fetchedKinds[kind]
	name, closed := strings.CutSuffix(quoted, "'")
	url, hasURL := strings.CutPrefix(rest, "of ")
	return prefix + name, url, isKind && closed && hasURL && name != "" && url != ""
}

// FetchHead reads the file FETCH_HEAD. It skips lines that it does not understand, so they cannot count as evidence.
func FetchHead(text string) []Fetched {
	lines, _ := Lines(text)
	all := make([]Fetched, 0, len(lines))
	for _, line := range lines {
		f := strings.SplitN(line, "\t", 3)
		if len(f) != 3 || !IsID(f[0]) {
			continue
		}
		fetched := Fetched{ID: f[0], URL: f[2], Ref: "HEAD", NotForMerge: f[1] == "not-for-merge"}
		if ref, url, ok := readFetchedNote(f[2]); ok {
			fetched.URL, fetched.Ref = url, ref
			if IsID(strings.ToLower(fetched.Ref)) {
				fetched.Ref = ""
			}
		}
		all = append(all, fetched)
	}
	return all
}

// A ReflogEntry says how a ref came to point at a commit.
type ReflogEntry struct {
	ID, Ref, Message string
	Time             int64
}

var stashedOn = lazy.Regexp(`^(?:WIP on|On) ([^:]+): `)

// StashedOn returns the branch that the message of a stash entry names, or "".
func (e ReflogEntry) StashedOn() string {
	if m := stashedOn().FindStringSubmatch(e.Message); m != nil {
		return m[1]
	}
	return ""
}

// Reflog reads the answer to a reflog question.
func Reflog(s string) ([]ReflogEntry, error) {
	return each(s, "\x00\n", func(record string) (ReflogEntry, bool) {
		f := strings.SplitN(record, "\x00", 3)
		if len(f) != 3 {
			return ReflogEntry{}, false
		}
		ref, stamp, _ := strings.Cut(f[1], "@{")
		seconds, err := strconv.ParseInt(strings.TrimSuffix(stamp, "}"), 10, 64)
		return ReflogEntry{f[0], ref, f[2], seconds}, err == nil && IsID(f[0])
	})
}
