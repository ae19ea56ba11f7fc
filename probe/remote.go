package probe

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// allowNetwork lets one ls-remote reach its remote with the user's own
// credentials, without a prompt and without a program that the repository
// names. Args after the remote's name are the config keys to switch off.
func allowNetwork(q Question, c *invocation) (func(), error) {
	var env []string
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "GIT_SSH") || strings.HasPrefix(entry, "GIT_SSL_") {
			env = append(env, entry)
		}
	}
	c.env = slices.Concat(env, c.env, []string{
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
