package action

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/transcripts"
)

// writeEvidence completes the run's directory, which is uploaded whole.
func (s *step) writeEvidence() error {
	if s.view.Transcript == "" {
		return nil // the report says why, and is no pass
	}
	dir := filepath.Dir(s.view.Transcript)
	reportFile := filepath.Join(dir, "report.json")
	if err := writeFile(reportFile, func(w io.Writer) error { return render.JSON(w, s.view.Report) }); err != nil {
		return err
	}
	s.reportFile = reportFile
	t, err := transcripts.Open(s.view.Transcript)
	if err != nil {
		return err
	}
	s.transcript = t
	return errors.Join(
		writeFile(filepath.Join(dir, "transcript.txt"), func(w io.Writer) error { return show.Text(w, t) }),
		writeFile(filepath.Join(dir, "transcript.html"), func(w io.Writer) error { return show.HTML(w, t) }),
	)
}

func writeFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o600)
}
