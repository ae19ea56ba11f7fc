//go:build unix

package gitexec

import (
	"io"
	"strings"
	"testing"
	"time"
)

// shell returns a process in which git runs a script, and where its output will be.
func shell(t *testing.T, script string) (Process, *strings.Builder) {
	t.Helper()
	var out strings.Builder
	return Process{
		Args: []string{"script"}, Dir: t.TempDir(), Variables: ToStart(), Config: []Setting{{"alias.script", "!" + script}},
		Read: func(r io.Reader) error {
			_, err := io.Copy(&out, r)
			return err
		},
	}, &out
}

func TestOnlyTheGivenEnvironmentIsPassed(t *testing.T) {
	t.Setenv("LEAK", "leaked")
	p, out := shell(t, `echo "$GIVEN $LEAK"; echo said >&2; exit 7`)
	p.Variables = append(p.Variables, "GIVEN=first", "GIVEN=given")
	exit, err := Run(t.Context(), p)
	if err != nil || exit.Code != 7 || exit.Stderr != "said\n" || out.String() != "given \n" {
		t.Errorf("got %+v, %v, and the output %q", exit, err, out)
	}
}

func TestTheLimitEndsAProcess(t *testing.T) {
	p, _ := shell(t, "sleep 600")
	p.Limit = 20 * time.Millisecond
	if _, err := Run(t.Context(), p); err == nil || err.Error() != "timed out after 20ms" {
		t.Errorf("got %v", err)
	}
}
