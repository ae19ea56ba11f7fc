package transcripts_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
)

func TestTheManualsRecipeForSigning(t *testing.T) {
	gittest.Need(t, "ssh-keygen")
	manual, err := os.ReadFile("../docs/review.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("```sh\n([^`]*ssh-keygen -Y[^`]*)```").FindAllStringSubmatch(string(manual), -1)
	if len(blocks) != 2 {
		t.Fatalf("the manual has %d blocks with ssh-keygen", len(blocks))
	}
	sign, check := blocks[0][1], blocks[1][1]
	w := gittest.Empty(t)
	run := func(script string) gittest.Result {
		cmd := w.Command(w.Root, "sh", "-ec", script)
		cmd.Env = append(cmd.Env, "KEY="+w.Root+"/key", "PATH="+filepath.Dir(gittest.Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
		return gittest.Run(t, cmd)
	}
	write := func(text string) {
		if err := os.WriteFile(w.Root+"/transcript.jsonl", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text := transcripttest.Record(t, gate.Options{Dir: gittest.New(t).Clone})
	write(text)
	if r := run(`ssh-keygen -q -t ed25519 -N '' -f "$KEY"` + "\n" + sign + check); r.Exit != 0 || !strings.Contains(r.Stdout, "reproduced: ") {
		t.Fatalf("got %+v", r)
	}
	// This one reproduces too, so only the signature can tell.
	write(transcripttest.Rechain(strings.Replace(text, `"pid":`, `"pid":1`, 1)))
	if r := run(check); r.Exit == 0 || strings.Contains(r.Stdout, "reproduced") {
		t.Errorf("another transcript gives %+v", r)
	}
}
