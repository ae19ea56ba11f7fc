package repository

import (
	"bufio"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/converge-gate/converge-gate/probe"
)

func TestTheConfigIsRedacted(t *testing.T) {
	const given = "local\x00remote.f.url\nhttps://u:two s3cret@h.invalid/r\x00" +
		"local\x00url.https://ci:s3cret@h.invalid/.insteadof\nhttps://h.invalid/\x00" +
		"global\x00filter.a@b.clean\nrun --key s3cret\x00local\x00core.bare\x00"
	const want = "local\x00remote.f.url\nhttps://[redacted]@h.invalid/r\x00" +
		"local\x00url.https://[redacted]@h.invalid/.insteadof\nhttps://h.invalid/\x00" +
		"global\x00filter.a@b.clean\n[redacted]\x00local\x00core.bare\x00"
	if got := neededConfig(given); got != want {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestOnlyTheNeededSettingsAreRecorded(t *testing.T) {
	for name, needed := range map[string]bool{
		"remote.origin.url": true, "remote.a.b.url": true, "remote..url": true, "remote.pushdefault": true,
		"extensions.worktreeconfig": true, "credential.helper": true, "credential.https://h.invalid.helper": true,
		"remote.url": false, "remote.origin.pushdefault": false, "remote.origin.proxy": false, "core.x.bare": false,
		"http.https://h.invalid/.extraheader": false, "github.token": false, "sendemail.smtppass": false,
	} {
		if got := neededConfig("local\x00" + name + "\nvalue\x00"); (got != "") != needed {
			t.Errorf("%s gives %q", name, got)
		}
	}
	const whole = "local\x00core.bare\nfalse\x00"
	for _, cutOff := range []string{"local", "local\x00", "local\x00remote.origin.url\nhttps://u:s3cr"} {
		if got := neededConfig(whole + cutOff); got != whole {
			t.Errorf("a listing that ends in %q gives %q", cutOff, got)
		}
	}
}

func TestChangesKeepsTheWantedWritesAndWhatWasCutShort(t *testing.T) {
	const log = "c1\x00\n:100644 100755 old new M\x00:a\x00:100644 100644 old new M\x00other\x00" +
		"c2\x00::100644 100644 000000 one two none DD\x00:a\x00c3\x00\n:1006"
	const want = "c1 100644 old 100755 new :a\x00c2 100644 one 000000 none :a\x00\n:1006"
	got, err := changes(probe.Question{Args: probe.ListOf(":a")}, bufio.NewReader(iotest.OneByteReader(strings.NewReader(log))))
	if err != nil || got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
