//go:build unix

package git

import (
	"io"
	"strings"
	"testing"
	"time"
)

// shell returns a process in which git runs a script, and where its output will be.
func shell(t *testing.T, script string) (*process, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	return &process{
		args: []string{"script"}, dir: t.TempDir(), variables: toStart(), config: []setting{{"alias.script", "!" + script}},
		read: func(r io.Reader) error {
			_, err := io.Copy(&out, r)
			return err
		},
	}, &out
}

func TestOnlyTheGivenEnvironmentIsPassed(t *testing.T) {
	t.Setenv("LEAK", "leaked")
	p, out := shell(t, `echo "$GIVEN $LEAK"; echo said >&2; exit 7`)
	p.variables = append(p.variables, "GIVEN=first", "GIVEN=given")
	got, err := p.run(t.Context())
	if err != nil || got.code != 7 || got.stderr != "said\n" || out.String() != "given \n" {
		t.Errorf("got %+v, %v, and the output %q", got, err, out)
	}
}

func TestTheLimitEndsAProcess(t *testing.T) {
	p, _ := shell(t, "sleep 600")
	if _, err := p.runWithin(t.Context(), 20*time.Millisecond); err == nil || err.Error() != "timed out after 20ms" {
		t.Errorf("got %v", err)
	}
}
