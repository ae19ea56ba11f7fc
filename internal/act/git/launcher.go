package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/gitexec"
	"github.com/converge-gate/converge-gate/internal/secret"
)

// DefaultTimeout leaves time to pack or push a gigabyte.
const DefaultTimeout = 30 * time.Minute

// A Launcher runs calls with the real git. The zero Launcher is ready to use.
type Launcher struct {
	// Timeout bounds each command. Zero means [DefaultTimeout].
	Timeout time.Duration
	// Prompt lets a command that uses the network ask for credentials on the terminal.
	Prompt bool
}

// variables and settings hold for every command.
var (
	variables = []string{
		"LC_ALL=C", "GIT_FLUSH=0",
		"GIT_OPTIONAL_LOCKS=0",                        // only a command that is meant to write takes a lock
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=", // both can fake ancestry
		"GIT_REF_PARANOIA=1", // a broken ref is an error, not an absence
	}
	settings = []gitexec.Setting{
		{"core.fsmonitor", ""},        // "false" is run as a command up to git 2.35
		{"core.commitGraph", "false"}, // a stale one would hide a missing commit
		{"core.splitIndex", "false"},  // a scratch index would leave a shared part in the repository
		{"core.warnAmbiguousRefs", "false"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, // either may prune worktrees and objects
		{"advice.graftFileDeprecated", "false"},
	}
	wholeIndexSettings = []gitexec.Setting{
		{"core.sparseCheckout", "false"}, {"index.sparse", "false"}, {"core.ignoreStat", "false"}, {"core.untrackedCache", "false"},
		{"core.ignoreCase", "false"},
	}
	scratchSettings = []gitexec.Setting{
		{"core.bigFileThreshold", "32m"}, // larger files are streamed, so a size limit is met early
		// Names are bytes.
		{"core.ignoreCase", "false"}, {"core.precomposeUnicode", "false"},
	}
)

// Run implements [Runner].
func (l Launcher) Run(ctx context.Context, repo Repository, call Call) error {
	command := table[call.Op]
	args, err := command.arguments(call)
	if err != nil {
		return err
	}
	if repo.GitDir == "" {
		return fmt.Errorf("git %s was given no git directory", call.Op)
	}
	output := call.Output
	if output == nil {
		output = io.Discard
	}
	p := gitexec.Process{
		Args:      slices.Concat(repo.flags(command), args),
		Dir:       cmp.Or(repo.WorkTree, repo.GitDir),
		Variables: slices.Concat(inherited(repo, command), variables, repo.variables()),
		Config:    slices.Clone(settings),
		Stdin:     call.Input,
		Limit:     cmp.Or(l.Timeout, DefaultTimeout),
		Terminal:  gitexec.Detached,
		Writes:    true,
		Read: func(stdout io.Reader) error {
			_, err := io.Copy(output, stdout)
			return err
		},
	}
	l.confine(&p, command)
	if repo.Scratch {
		p.Config = append(p.Config, scratchSettings...)
	}
	if repo.WholeIndex {
		p.Config = append(p.Config, wholeIndexSettings...)
	}
	if command.config != nil {
		p.Config = append(p.Config, command.config(call)...)
	}
	exit, err := gitexec.Run(ctx, p)
	if err != nil {
		return fmt.Errorf("git %s: %w", call.Op, err)
	}
	if exit.Code != 0 {
		return &Failure{Op: call.Op, Code: exit.Code, Stderr: secret.Redact(exit.Stderr)}
	}
	return nil
}

// confine switches off what the row does not ask for.
func (l Launcher) confine(p *gitexec.Process, command row) {
	if !command.hooks {
		p.Config = append(p.Config, gitexec.Setting{"core.hooksPath", gitexec.NoFile})
	}
	if !command.network {
		p.Variables = append(p.Variables, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1")
	}
	if command.network && l.Prompt {
		p.Terminal = gitexec.Foreground
		return
	}
	// With no terminal, git and ssh would turn to a dialog that nobody answers.
	p.Variables = append(p.Variables, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	p.Config = append(p.Config, gitexec.Setting{"credential.interactive", "false"})
}

func inherited(repo Repository, command row) []string {
	switch {
	case repo.Scratch:
		return append(gitexec.ToStart(), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+gitexec.NoFile, "GIT_ATTR_NOSYSTEM=1")
	case command.filters || command.network || command.hooks:
		return gitexec.ToRunPrograms()
	}
	return gitexec.ToConfigure()
}

func (r Repository) flags(command row) []string {
	flags := []string{"--no-pager"}
	if !r.Discover {
		flags = append(flags, "--git-dir="+r.GitDir)
	}
	if !r.Discover && !r.Scratch {
		// Always --work-tree: a core.worktree from a container is fatal otherwise.
		flags = append(flags, "--work-tree="+cmp.Or(r.WorkTree, r.GitDir))
	}
	if command.paths {
		flags = append(flags, "--literal-pathspecs")
	}
	return flags
}

func (r Repository) variables() []string {
	var all []string
	if r.Index != "" {
		all = append(all, "GIT_INDEX_FILE="+r.Index)
	}
	if r.Lender != "" {
		all = append(all, gitexec.Borrow(r.Lender))
	}
	return all
}
