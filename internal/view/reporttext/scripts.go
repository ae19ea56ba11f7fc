package reporttext

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/report"
)

// JSON prints a value as indented JSON. A GitHub runner takes "##[" in a log for a command, so that
// bracket is written as \u005b. The text can occur only inside a JSON string, where the escape means the
// same.
func JSON[T any](w io.Writer, value T) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(bytes.ReplaceAll(out.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}

// Print0 prints the outermost removable directories, each ended by a NUL.
func Print0(w io.Writer, r report.Report) error {
	var out strings.Builder
	for _, s := range r.Outermost() {
		out.WriteString(filepath.FromSlash(*s.Directory) + "\x00")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Doubts prints the report's failures and notes. It accompanies [Print0], whose output has room for paths only.
func Doubts(w io.Writer, r report.Report) error {
	p := &Page{}
	for _, reason := range r.Reasons() {
		if !reason.Code.Waivable() {
			for line := range strings.SplitSeq(NewFinding(reason).Plain(), "\n") {
				p.Line("converge-gate: " + line)
			}
		}
	}
	for _, note := range r.Notes {
		p.Line("converge-gate: " + note)
	}
	return p.Print(w)
}
