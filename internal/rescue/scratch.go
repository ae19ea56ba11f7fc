package rescue

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
)

// A scratch is a repository of the rescue's own. No config but its own applies to it.
type scratch struct {
	dir    string
	sha256 bool
	// lender is the checkout's object directory. Only commands that write no object
	// may borrow from it: git touches the file of an object that it finds there
	// when it was about to write the same one.
	lender string
}

func newScratch(ctx context.Context, dir string, sha256 bool) (scratch, error) {
	s := scratch{dir: dir, sha256: sha256}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return s, err
	}
	_, err := s.run(ctx, "", "init", "--quiet", "--bare", "--template=", "--object-format="+s.format())
	return s, err
}

func (s scratch) format() string {
	if s.sha256 {
		return "sha256"
	}
	return "sha1"
}

// alone returns the repository without the checkout's objects.
func (s scratch) alone() scratch {
	s.lender = ""
	return s
}

func (s scratch) environment() []string {
	env := []string{
		"GIT_DIR=" + s.dir, "LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_FLUSH=0",
	}
	for _, name := range []string{"PATH", "SYSTEMROOT", "PATHEXT", "DEVELOPER_DIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	if s.lender != "" {
		// Quoted, since a colon would split the path.
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(s.lender)
		env = append(env, `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+quoted+`"`)
	}
	return env
}

var scratchConfig = []string{
	"-c", "core.commitGraph=false", // a stale one would hide a missing commit
	"-c", "core.bigFileThreshold=32m", // larger files are streamed, so the size limit is met early
	"-c", "core.ignoreCase=false", "-c", "core.precomposeUnicode=false", // names are bytes
}

func (s scratch) stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", append(scratchConfig[:len(scratchConfig):len(scratchConfig)], args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.WaitDelay = filepath.FromSlash(s.dir), s.environment(), time.Minute
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, words.Line(stderr.String()))
	}
	return nil
}

// run returns a command's output without its last newline.
func (s scratch) run(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := s.stream(ctx, strings.NewReader(input), &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
