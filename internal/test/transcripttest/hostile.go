package transcripttest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Repeated is a long text that is cheap to make: a head, a part that comes many times, and a tail.
type Repeated struct {
	Head, Part, Tail string
	Times            int
}

// Gzip returns the text, compressed.
func (r Repeated) Gzip() []byte {
	var packed bytes.Buffer
	// Gzip members can be joined, so one is compressed and repeated.
	add := func(text string, times int) {
		var member bytes.Buffer
		w := gzip.NewWriter(&member)
		_, _ = io.WriteString(w, text) // a Buffer takes every write
		_ = w.Close()
		packed.Write(bytes.Repeat(member.Bytes(), times))
	}
	perMember := max(1, 1<<20/max(1, len(r.Part)))
	add(r.Head, 1)
	add(strings.Repeat(r.Part, perMember), r.Times/perMember)
	add(strings.Repeat(r.Part, r.Times%perMember)+r.Tail, 1)
	return packed.Bytes()
}

// Blob returns the text as the JSON of the first blob of a transcript.
func (r Repeated) Blob() string {
	return fmt.Sprintf(`{"blob":1,"size":%d,"gzip":%s}`, len(r.Head)+r.Times*len(r.Part)+len(r.Tail), encode(r.Gzip()))
}

func encode[T []byte | transcripts.Text | map[string]json.RawMessage](value T) json.RawMessage {
	data, _ := json.Marshal(value) // these types always encode
	return data
}

// WithAnswer returns a transcript in which every probe of an op has the given answer, and the chain is whole.
func WithAnswer(t testing.TB, text string, op probe.Op, answer Repeated) string {
	t.Helper()
	probes := Read(t, text).Probes
	use := answer.Blob()
	var out strings.Builder
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		if i == 0 || i > len(probes) {
			out.WriteString(line + "\n")
			continue
		}
		var keys map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &keys); err != nil {
			t.Fatal(err)
		}
		p := probes[i-1]
		// Written out, so that the one blob is the first.
		for _, key := range []string{"stdin", "input"} {
			keys[key] = encode(transcripts.Text(p.Question.Input))
		}
		output := "result"
		if p.Question.Op.Git() {
			output = "stdout"
		}
		keys[output] = encode(transcripts.Text(p.Answer.Stdout))
		if p.Question.Op == op {
			keys[output] = json.RawMessage(use)
			use = `{"blob":1}`
		}
		for _, key := range []string{"seq", "type", "prev"} {
			delete(keys, key)
		}
		fmt.Fprintf(&out, `{"seq":0,"type":"probe","prev":"",%s`+"\n", encode(keys)[1:])
	}
	return Rechain(out.String())
}

// ZippedProbe returns a zip of a transcript that has the honest one's run, and then one git probe with these JSON keys.
func ZippedProbe(t testing.TB, honest, keys string) string {
	t.Helper()
	run, _, _ := strings.Cut(honest, "\n")
	asked := `{"seq":0,"type":"probe","prev":"","op":"refs","exit":0,` + keys + "}"
	return Zip(t, map[string]string{transcripts.FileName: Rechain(run + "\n" + asked)})
}

// Hostile returns small files, made from an honest transcript, that stand for far more than they are.
// Each has percent of the size at which it once cost gigabytes or minutes.
func Hostile(t testing.TB, honest string, percent float64) map[string]string {
	t.Helper()
	scaled := func(n int) int { return max(1, int(float64(n)*percent/100)) }
	header := "# branch.oid " + Read(t, honest).Run.Checkout.Head + "\x00# branch.head main\x00"
	status := func(record string) string {
		return WithAnswer(t, honest, probe.Status, Repeated{Head: header, Part: record, Times: scaled(16<<20) / len(record)})
	}
	// numbered has a different record for each number, which no rule can take for one.
	numbered := func(op probe.Op, head, record, tail string) string {
		var text strings.Builder
		for i := range scaled(120_000) {
			fmt.Fprintf(&text, record, i)
		}
		return WithAnswer(t, honest, op, Repeated{Head: head + text.String(), Part: tail, Times: min(1, len(tail))})
	}
	id := strings.Repeat("a", 40)
	lines := strings.SplitAfter(honest, "\n")
	run := lines[0]
	end := func(probes int, more string) string {
		return fmt.Sprintf(`{"seq":0,"type":"end","prev":"","probes":%d%s}`, probes, more)
	}
	use := func(blob string) string {
		return `{"seq":0,"type":"probe","prev":"","op":"walk","result":` + blob + "}\n"
	}
	again := min(2500, scaled(250_000))
	uses := func(part string) string {
		return Rechain(run + use(Repeated{Part: part, Times: scaled(1<<20) / len(part)}.Blob()) + strings.Repeat(use(`{"blob":1}`), again) + end(again+1, ""))
	}
	reasons := Rechain(run + fmt.Sprintf(`{"seq":0,"type":"verdict","prev":"","site":%[1]q,"path":%[1]q,"reasons":[%s{}]}`+"\n",
		strings.Repeat("p", scaled(100_000)), strings.Repeat("{},", min(30_000, scaled(3_000_000)))) + end(0, ""))
	return map[string]string{
		"a zip of many commands":     ZippedProbe(t, honest, `"argv":["git"],"then":[`+strings.Repeat(`["'"],`, scaled(700_000))+"[]]"),
		"a zip of many words":        ZippedProbe(t, honest, `"argv":[`+strings.Repeat(`"'",`, scaled(1_000_000))+`""]`),
		"a zip of many quotes":       ZippedProbe(t, honest, `"argv":["`+strings.Repeat("'", scaled(6<<20))+`"]`),
		"an answer of newlines":      WithAnswer(t, honest, probe.Refs, Repeated{Part: "\n", Times: scaled(255 << 20)}),
		"an answer of one word":      WithAnswer(t, honest, probe.Refs, Repeated{Part: "x", Times: scaled(255 << 20)}),
		"an answer of control bytes": WithAnswer(t, honest, probe.Refs, Repeated{Part: "\x01", Times: scaled(255 << 20)}),
		"one untracked file":         status("? a\x00"),
		"one untracked directory":    status("? a/\x00"),
		"one ignored directory":      status("! a/\x00"),
		"one modified file":          status("1 .M N... 100644 100644 100644 " + id + " " + id + " a\x00"),
		"a deep path in a status":    WithAnswer(t, honest, probe.Status, Repeated{Head: header + "! ", Part: "a/", Tail: "b\x00", Times: scaled(60_000)}),
		"a deep path in the index": WithAnswer(t, honest, probe.Index,
			Repeated{Head: "= plain\x00= H 100644 " + id + " 0\t", Part: "a/", Tail: "b\x00.\x00", Times: scaled(60_000)}),
		"one entry in the index": WithAnswer(t, honest, probe.Index,
			Repeated{Head: "= plain\x00", Part: "= S 100644 " + id + " 0\ta/b\x00", Tail: ".\x00", Times: scaled(1 << 20)}),
		"many untracked directories": numbered(probe.Status, header, "? %d/\x00", ""),
		"many ignored directories":   numbered(probe.Status, header, "! %d/\x00", ""),
		"many ignored files":         numbered(probe.Status, header, "! %d\x00", ""),
		"many registrations":         numbered(probe.Entries, "d 1 .\x00", "d 1 %d\x00", ".\x00"),
		"many directories in a walk": numbered(probe.Walk, "d .\x00", "g %d\x00", ".\x00"),
		"many submodules":            numbered(probe.Index, "= plain\x00", "= H 160000 "+id+" 0\t%d\x00", ".\x00"),
		"many branches":              numbered(probe.Refs, "", id+" commit refs/heads/%d \n", ""),
		"many empty reasons":         Rechain(run + `{"seq":0,"type":"verdict","prev":"","reasons":[` + strings.Repeat("{},", scaled(130_000)) + "{}]}\n" + end(0, "")),
		"a deep name in a zip":       Zip(t, map[string]string{strings.Repeat("a/", scaled(30_000)) + transcripts.FileName: honest}),
		"empty packed holdings":      Rechain(run + end(0, `,"safeHoldings":`+Repeated{Head: "[", Part: "{},", Tail: "{}]", Times: scaled(2_000_000)}.Blob())),
		"a long site with reasons":   reasons,
		"uses of a blob of records":  uses("f a\x00"),
		"uses of a blob of text":     uses("##["),
		"a zip of a long note":       Zip(t, map[string]string{transcripts.FileName: Rechain(run + end(0, `,"notes":["`+strings.Repeat("a* ", scaled(6<<20))+`"]`))}),
	}
}
