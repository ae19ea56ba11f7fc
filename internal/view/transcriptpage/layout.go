package transcriptpage

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // the page's style, script and parts
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

var (
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	sharedScript string
	//go:embed assets/probes.js
	probesScript string
	//go:embed assets/refresh.js
	refreshScript string
	script        = sharedScript + probesScript + refreshScript
	//go:embed assets/parts.html
	parts string
)

// A Layout is a kind of page, built from the shared parts: "start" and "finish"
// around it, and "outcome", "finding", "holdings", "notes" and "forest" for a report.
type Layout[Data any] struct{ parse func() *template.Template }

// NewLayout returns the layout that the template source describes. It is parsed
// on first use, which spares the commands that draw no page.
func NewLayout[Data any](source string) Layout[Data] {
	return Layout[Data]{sync.OnceValue(func() *template.Template {
		return template.Must(template.Must(template.New("page").Funcs(functions).Parse(parts)).Parse(source))
	})}
}

// Write draws a page. Beyond what html/template does for markup, it spells out
// invisible characters, such as those that reorder text, and defuses the
// commands of a CI runner's log.
func (l Layout[Data]) Write(w io.Writer, data Data) error {
	var page strings.Builder
	if err := l.parse().Execute(&page, data); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.Lines(page.String()) {
		line = strings.ReplaceAll(words.Escape(strings.TrimRight(line, "\n")), "##[", "##&#91;")
		if words.Inert(line) != line {
			line = strings.Replace(line, "::", "&#58;:", 1)
		}
		_, _ = out.WriteString(line + "\n") // the writer keeps its first error for Flush
	}
	return out.Flush()
}

// policy lets a page run its own script and no other, and load nothing.
func policy() string {
	sum := sha256.Sum256([]byte(script))
	return "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// toneOf is the class that gives a standing its colour.
func toneOf(s reporttext.Standing) string {
	return map[reporttext.Colour]string{reporttext.Green: "safe", reporttext.Red: "risk", reporttext.Yellow: "doubt", reporttext.Bold: "waived"}[s.Colour()]
}

var functions = template.FuncMap{
	"style":    func() template.CSS { return template.CSS(style) },
	"script":   func() template.JS { return template.JS(script) },
	"policy":   policy,
	"tone":     func(o report.Outcome) string { return map[int]string{0: "safe", 1: "risk", 3: "doubt"}[o.ExitCode()] },
	"line":     words.Escape,
	"short":    words.Short,
	"count":    words.Count,
	"bytes":    reporttext.Bytes,
	"title":    reporttext.Title,
	"site":     reporttext.SiteName,
	"standing": toneOf,
	"moment":   moment,
	"elapsed":  elapsed,
	"age":      humanize.Time,
}
