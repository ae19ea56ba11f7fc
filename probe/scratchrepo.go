package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/converge-gate/converge-gate/internal/gitexec"
)

// A scratchRepository is an empty bare repository in the temporary directory. It has
// no link to the one that is read, and git reads nobody's config or attributes there.
type scratchRepository struct {
	dir string
	// ran has the command lines of [scratchRepository.run].
	ran [][]string
}

// scratchConfig spares git the work that only a repository that lasts needs.
var scratchConfig = []gitexec.Setting{
	{"core.compression", "0"},
	{"core.fsync", "none"},
	{"fastimport.unpackLimit", "0"},
}

func newScratchRepository(sha256 bool) (*scratchRepository, error) {
	dir, err := os.MkdirTemp("", "converge-gate-merge-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch repository: %w", err)
	}
	s := &scratchRepository{dir: dir}
	config := "[core]\nbare = true\n"
	if sha256 {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	err = errors.Join(
		os.MkdirAll(dir+"/objects/pack", 0o700),
		os.Mkdir(dir+"/refs", 0o700),
		os.WriteFile(dir+"/HEAD", []byte("ref: refs/heads/base\n"), 0o600),
		os.WriteFile(dir+"/config", []byte(config), 0o600),
	)
	if err != nil {
		s.remove()
		return nil, fmt.Errorf("making a scratch repository: %w", err)
	}
	return s, nil
}

func (s *scratchRepository) remove() { _ = os.RemoveAll(s.dir) }

func (s *scratchRepository) process(args []string, stdin io.Reader) gitexec.Process {
	return gitexec.Process{
		Args: append([]string{"--git-dir=" + s.dir}, args...), Dir: s.dir, Config: scratchConfig, Stdin: stdin,
		Variables: append(gitexec.ToStart(), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+gitexec.NoFile, "GIT_ATTR_NOSYSTEM=1"),
	}
}

// run returns a command's output. Any exit code but 0 and those given is an error.
func (s *scratchRepository) run(ctx context.Context, args []string, stdin io.Reader, exits ...int) (string, error) {
	var out []byte
	p := s.process(args, stdin)
	p.Read = func(stdout io.Reader) (err error) {
		out, err = io.ReadAll(stdout)
		return err
	}
	exit, err := gitexec.Run(ctx, p)
	if len(exit.Argv) > 0 {
		s.ran = append(s.ran, exit.Argv)
	}
	if err == nil && exit.Code != 0 && !slices.Contains(exits, exit.Code) {
		err = fmt.Errorf("git %s exited with %d in a scratch repository: %s", args[0], exit.Code, exit.Stderr)
	}
	return string(out), err
}
