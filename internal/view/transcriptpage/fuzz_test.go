package transcriptpage_test

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/verdict"
)

func overview(f func(*transcriptpage.Overview, io.Writer) error) format {
	return func(r *transcriptpage.Run, w io.Writer) error {
		var o transcriptpage.Overview
		o.Add(hostile, r)
		o.Add("other", r)
		return f(&o, w)
	}
}

var formats = map[string]format{
	"text": (*transcriptpage.Run).Text, "markdown": (*transcriptpage.Run).Markdown, "html": (*transcriptpage.Run).HTML, "json": (*transcriptpage.Run).JSON,
	"junit":         overview((*transcriptpage.Overview).JUnit),
	"overview text": overview((*transcriptpage.Overview).Text), "overview markdown": overview((*transcriptpage.Overview).Markdown),
	"overview html": overview((*transcriptpage.Overview).HTML), "overview json": overview((*transcriptpage.Overview).JSON),
}

const hostile = "</script></pre>\"'><img src=x onerror=document.title='ran'>\n::error::x\r##[group]\x1b[2J\u202e[a](javascript:x) ``` | \xff\x00\n# h"

// taint appends text to every string under v, so that no field is left out, now or later.
func taint(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() {
			v.SetString(v.String() + text)
		}
	case reflect.Pointer:
		taint(v.Elem(), text)
	case reflect.Struct:
		for i := range v.NumField() {
			taint(v.Field(i), text)
		}
	case reflect.Slice:
		for i := range v.Len() {
			taint(v.Index(i), text)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			taint(v.MapIndex(key), text)
		}
	}
}

// tainted has the text in the transcript, and in the report that is shown for it. Ops keep their names, so that answers are decoded.
func tainted(t testing.TB, transcript, text string) reading.Audit {
	audit, clean := replayed(t, transcript), replayed(t, transcript)
	audit.Transcript.End.Notes = []string{"a note"}
	sites := audit.Transcript.Sites
	if audit.Replayed != nil {
		audit.Replayed.Report.Notes = []string{"a note"}
		sites = audit.Replayed.Report.Sites
	}
	for i, site := range sites {
		for k := range site.Reasons {
			sites[i].Reasons[k].WaivedBy = []verdict.Waiver{{Reason: "why"}}
			sites[i].Reasons[k].ToWaive = []string{"code"}
		}
	}
	audit.Causes = []string{"a cause"}
	taint(reflect.ValueOf(&audit), text)
	audit.Status = reading.Differs
	for i, p := range clean.Transcript.Probes {
		audit.Transcript.Probes[i].Question.Op = p.Question.Op
		audit.Transcript.Probes[i].Answer.Stdout = strings.NewReplacer("plan.md", text, "Retry", text).Replace(p.Answer.Stdout)
	}
	return audit
}

// markup returns the names of a page's elements and attributes, each once.
func markup(page string) []string {
	var names []string
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken {
			names = append(names, token.Data)
			for _, a := range token.Attr {
				names = append(names, token.Data+" "+a.Key)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func FuzzEverythingStaysText(f *testing.F) {
	for _, text := range []string{hostile, "\n  ::stop-commands::x\n<b>*a* <http://a> ![a](b)", "`\\|</title>&lt;"} {
		f.Add(text, true)
		f.Add(text, false)
	}
	earlier, err := os.ReadFile(vectors + "valid.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	current := recordLogin(f)
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	asPage := func(t *testing.T, name, out string) string {
		if !strings.HasSuffix(name, "markdown") {
			return out
		}
		var page strings.Builder
		if err := gfm.Convert([]byte(out), &page); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	f.Fuzz(func(t *testing.T, text string, replays bool) {
		transcript := string(earlier)
		if replays {
			transcript = current
		}
		read, harmless := tainted(t, transcript, "x"+text), tainted(t, transcript, "x")
		for name, format := range formats {
			out := shown(t, format, read)
			for line := range strings.SplitSeq(out, "\n") {
				if words.Inert(line) != line || !strings.HasSuffix(name, "json") && !words.Printable(line) {
					t.Fatalf("%s has the line %q", name, line)
				}
			}
			switch {
			case strings.HasSuffix(name, "json") && !json.Valid([]byte(out)):
				t.Fatalf("%s is not JSON", name)
			case name == "junit":
				if err := xml.Unmarshal([]byte(out), new(suites)); err != nil {
					t.Fatal(err)
				}
			case strings.HasSuffix(name, "html"), strings.HasSuffix(name, "markdown"):
				known := markup(asPage(t, name, shown(t, format, harmless)))
				added := slices.DeleteFunc(markup(asPage(t, name, out)), func(s string) bool { return slices.Contains(known, s) })
				if len(added) > 0 {
					t.Fatalf("%s has new markup: %s", name, cmp.Diff([]string{}, added))
				}
			}
		}
	})
}
