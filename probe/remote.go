package probe

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/gitexec"
)

// allowNetwork lets one ls-remote reach its remote with the user's own
// credentials, without a prompt and without a program that the repository
// names. Args after the remote's name are the config keys to switch off.
func allowNetwork(q Question, c *invocation) (func(), error) {
	c.env = slices.Concat(gitexec.ToConnect(), c.env, []string{
		"GIT_ALLOW_PROTOCOL=file:git:http:https:ssh", // no ext:: and no remote helpers
		"GIT_ASKPASS=", "GIT_PROXY_COMMAND=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	})
	c.set("credential.interactive", "false")
	c.set("http.saveCookies", "false")
	args := q.Args.Items()
	local := args[min(1, len(args)):]
	if slices.Contains(local, "credential.helper") {
		c.set("credential.helper", "") // the empty value clears the whole list
	}
	if slices.Contains(local, "core.sshcommand") {
		c.set("core.sshCommand", "ssh")
	}
	for _, key := range local {
		// A key for one URL outranks the general one, unless it is set again itself.
		if strings.HasPrefix(key, "http.") && strings.HasSuffix(key, ".savecookies") {
			if strings.Contains(key, redacted) {
				return nil, errors.New("the config saves cookies for a URL with a user name, which would write a file")
			}
			c.set(key, "false")
		}
	}
	return func() {}, nil
}

func remoteName(args []string) ([]string, error) { return afterDashes(args[:min(1, len(args))]) }

// runPushRemote asks git for a push URL, and lists the refs there. The URL may hold credentials,
// so it goes from one process to the other as config, and into no command line or answer.
func runPushRemote(ctx context.Context, q Question, args []string, call invocation) (Answer, error) {
	run := func(args []string) (Answer, error) {
		var out string
		exit, err := gitexec.Run(ctx, gitexec.Process{
			Args: args, Dir: q.Path, Variables: call.env, Config: call.config, Terminal: gitexec.Detached,
			Read: func(stdout io.Reader) (err error) {
				out, err = readAll(bufio.NewReader(stdout))
				return err
			},
		})
		return Answer{Argv: exit.Argv, Exit: exit.Code, Stdout: out, Stderr: redact(exit.Stderr)}, err
	}
	found, err := run(args)
	urls := strings.Split(strings.TrimSuffix(found.Stdout, "\n"), "\n")
	found.Stdout = ""
	if err != nil || found.Exit != 0 {
		return found, err
	}
	number, err := strconv.Atoi(strings.TrimSpace(q.Input))
	if err != nil || number >= len(urls) {
		return found, errors.New("the remote has no such push URL")
	}
	const alias = "converge-gate-push-url"
	call.set("remote."+alias+".url", urls[number])
	listed, err := run(slices.Concat(args[:slices.Index(args, "remote")], listRemote, []string{"--", alias}))
	listed.Argv, listed.Then = found.Argv, [][]string{listed.Argv}
	return listed, err
}
