// Package transcripttest records transcripts for tests, and tampers with them.
package transcripttest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/transcripts"
)

// Busy returns a world with an unpushed commit, an untracked file, a stash
// entry, a locked worktree and a clean one that was made in a container.
func Busy(t testing.TB) *gittest.World {
	t.Helper()
	w := gittest.New(t)
	w.Sh(`commit login.txt fix; echo idea >draft.txt
		cd "$CLONE"; echo more >>notes.txt; git stash -q
		git worktree add -q -b done .claude/worktrees/done; containerize "$CLONE/.claude/worktrees/done"
		git worktree add -q -b held .claude/worktrees/held; git worktree lock --reason 'on a drive' .claude/worktrees/held`)
	return w
}

// WithLongProbe returns a transcript in which one probe took several git commands: the listing of a push URL.
func WithLongProbe(t testing.TB) string {
	t.Helper()
	w := gittest.New(t)
	w.Sh(`git clone -q --bare "$FORGE" "$ROOT/mirror.git"; git remote set-url --push origin "file://$ROOT/mirror.git"`)
	return Record(t, gate.Options{Dir: w.Clone, Live: true})
}

// Record runs check and returns its transcript.
func Record(t testing.TB, o gate.Options) string {
	t.Helper()
	var out strings.Builder
	o.TranscriptTo = &out
	if _, err := gate.Check(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Read decodes a transcript that must not be damaged.
func Read(t testing.TB, text string) *transcripts.Transcript {
	t.Helper()
	read, err := transcripts.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

var link = regexp.MustCompile(`^\{"seq":\d+,("type":"\w+"),"prev":"\w*"`)

// Rechain numbers and links the records afresh, as a careful forger would.
func Rechain(text string) string {
	var out strings.Builder
	seq, prev := 0, ""
	for line := range strings.Lines(text) {
		seq++
		line = link.ReplaceAllString(strings.TrimSuffix(line, "\n"), fmt.Sprintf(`{"seq":%d,$1,"prev":"%s"`, seq, prev))
		prev = fmt.Sprintf("%x", sha256.Sum256([]byte(line)))
		out.WriteString(line + "\n")
	}
	return out.String()
}

var rulesKey = regexp.MustCompile(`"rules":\d+`)

// UnderRules returns a transcript that claims another version of the rules. It is for tests that
// need such a transcript of a live checkout, which no released one is.
func UnderRules(text string, rules int) string {
	return Rechain(strings.Replace(text, rulesKey.FindString(text), fmt.Sprintf(`"rules":%d`, rules), 1))
}

// File writes a transcript into a new directory, and returns the file's path.
func File(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), transcripts.FileName)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// Zip returns an archive of the files, by name.
func Zip(t testing.TB, files map[string]string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		f, err := archive.Create(name)
		if err == nil {
			_, err = f.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
