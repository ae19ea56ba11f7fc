package git

import (
	"strings"
	"testing"
)

func TestStderrIsCutAtALine(t *testing.T) {
	var h head
	_, _ = h.Write([]byte(strings.Repeat("x", 64<<10-20) + "\nhttps://u:s3cret-that-is-cut@host.invalid\n"))
	if got := h.String(); strings.Contains(got, "s3cret") || !strings.HasSuffix(got, "x\n[more was cut]\n") {
		t.Errorf("it ends in %q", got[len(got)-40:])
	}
}
