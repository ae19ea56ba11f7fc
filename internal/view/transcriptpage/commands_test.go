package transcriptpage_test

import (
	"encoding/json"
	"html"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestEveryCommandOfAProbeIsShown(t *testing.T) {
	audit := replayed(t, transcripttest.WithLongProbe(t))
	probes := audit.Transcript.Probes
	at := slices.IndexFunc(probes, func(p transcripts.Probe) bool { return len(p.Answer.Then) > 0 })
	if at < 0 {
		t.Fatal("no probe took several commands")
	}
	then := probes[at].Answer.Then

	for _, argv := range then {
		command := words.Command(argv...)
		mustHave(t, shown(t, formats["text"], audit), "\n  $ "+command+"\n")
		mustHave(t, html.UnescapeString(shown(t, formats["html"], audit)), "\n"+command)
	}

	var got struct{ Probes []struct{ Then [][]string } }
	if err := json.Unmarshal([]byte(shown(t, formats["json"], audit)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(then, got.Probes[at].Then); diff != "" {
		t.Error(diff)
	}
}
