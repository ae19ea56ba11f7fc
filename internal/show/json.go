package show

import (
	"bufio"
	"bytes"
	"io"
	"time"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A summary is a transcript without its probes.
type summary struct {
	File     string          `json:"file,omitempty"`
	Complete bool            `json:"complete"`
	Run      transcripts.Run `json:"run"`
	Report   report.Report   `json:"report"`
}

// An unpacked probe has the same keys whether git or the file system answered.
type unpacked struct {
	Seq      int                `json:"seq"`
	Op       probe.Op           `json:"op"`
	Site     string             `json:"site"`
	Parent   int                `json:"parent"`
	Start    time.Time          `json:"start"`
	Duration int64              `json:"durationMicros"`
	State    probe.State        `json:"state"`
	Path     transcripts.Text   `json:"path"`
	Args     []transcripts.Text `json:"args"`
	Argv     []transcripts.Text `json:"argv"`
	Exit     int                `json:"exit"`
	Input    transcripts.Text   `json:"input"`
	Output   transcripts.Text   `json:"output"`
	Error    transcripts.Text   `json:"error"`
}

// JSON prints one object with the run, the report and every probe, its answer
// unpacked and whole.
func JSON(w io.Writer, t *transcripts.Transcript) error {
	// The probes are encoded one at a time, since together they can be far larger than the file.
	out, piece := bufio.NewWriter(w), &bytes.Buffer{}
	if err := render.JSON(piece, summary{Complete: t.End != nil, Run: t.Run, Report: t.Report()}); err != nil {
		return err
	}
	// The writer keeps its first error for Flush.
	_, _ = out.Write(bytes.TrimSuffix(piece.Bytes(), []byte("\n}\n")))
	_, _ = out.WriteString(",\n  \"probes\": [")
	for i, p := range t.Probes {
		if piece.Reset(); i > 0 {
			piece.WriteByte(',')
		}
		piece.WriteByte('\n')
		if err := render.JSON(piece, unpack(p)); err != nil {
			return err
		}
		if _, err := out.Write(bytes.ReplaceAll(bytes.TrimSuffix(piece.Bytes(), []byte("\n")), []byte("\n"), []byte("\n    "))); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("\n  ]\n}\n")
	return out.Flush()
}

func unpack(p transcripts.Probe) unpacked {
	q, a := p.Question, p.Answer
	return unpacked{
		Seq: a.Seq, Op: q.Op, Site: q.Site, Parent: q.Parent, Start: a.Start, Duration: a.Duration.Microseconds(),
		State: a.State, Path: transcripts.Text(q.Path), Args: texts(q.Args.Items()), Argv: texts(a.Argv), Exit: a.Exit,
		Input: transcripts.Text(q.Input), Output: transcripts.Text(a.Stdout), Error: transcripts.Text(a.Stderr),
	}
}

func texts(all []string) []transcripts.Text {
	converted := make([]transcripts.Text, len(all))
	for i, s := range all {
		converted[i] = transcripts.Text(s)
	}
	return converted
}
