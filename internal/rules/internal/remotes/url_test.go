package remotes

import (
	"slices"
	"testing"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

func TestWhereAURLLeads(t *testing.T) {
	const remote = "not on this machine"
	for address, want := range map[string]struct{ unix, windows string }{
		`/srv/r.git`:               {"/srv/r.git", "/srv/r.git"},
		`../r.git`:                 {"../r.git", "../r.git"},
		`..\r.git`:                 {`..\r.git`, "../r.git"},
		`./a:b`:                    {"./a:b", "./a:b"},
		`C:\ws\.git\b.git`:         {"C:/ws/.git/b.git", "C:/ws/.git/b.git"},
		`\\srv\share\r.git`:        {"//srv/share/r.git", "//srv/share/r.git"},
		`file:///srv/my%20r%2.git`: {"/srv/my r%2.git", "/srv/my r%2.git"},
		`file://srv/share/r.git`:   {"/share/r.git", "//srv/share/r.git"},
		`file:////srv/share/r.git`: {"//srv/share/r.git", "//srv/share/r.git"},
		`file:///C:/ws/r.git`:      {"C:/ws/r.git", "C:/ws/r.git"},
		`file://C:\ws\r.git`:       {"C:/ws/r.git", "C:/ws/r.git"},
		`gcrypt::/srv/r.git`:       {"/srv/r.git", "/srv/r.git"},
		`me@localhost:/srv/r.git`:  {"/srv/r.git", "/srv/r.git"},
		`ssh://localhost:22/r.git`: {remote, remote},
		`codecommit::region://r`:   {remote, remote},
		`git@forge.invalid:r.git`:  {remote, remote},
		`https://forge.invalid/r`:  {remote, remote},
	} {
		for windows, want := range map[bool]string{false: want.unix, true: want.windows} {
			at, local := locate(address, windows)
			if !local {
				at.path = remote
			}
			if at.path != want {
				t.Errorf("%s (on Windows: %t) leads to %s, want %s", address, windows, at.path, want)
			}
		}
	}
}

func TestAnEmptyURLResetsTheListOnNewGit(t *testing.T) {
	var config parse.Config
	for _, address := range []string{"old", "", "new"} {
		config = append(config, parse.Setting{Section: "remote", Sub: "origin", Key: "url", Value: address})
	}
	if got := addressesOf(config, "origin", true).all; !slices.Equal(got, []string{"new"}) {
		t.Errorf("new git: %q", got)
	}
	if got := addressesOf(config, "origin", false).all; !slices.Equal(got, []string{"old", "", "new"}) {
		t.Errorf("old git: %q", got)
	}
}
