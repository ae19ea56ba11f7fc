package reading

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A sink is where the transcript goes. Its Writer is nil if no transcript is
// written. Then err is nil if none was wanted, and otherwise says why it could not be created.
type sink struct {
	io.Writer
	path string
	err  error
}

// close closes a file that the sink made, and leaves a caller's writer open.
func (s sink) close() error {
	if file, ok := s.Writer.(io.Closer); ok && s.path != "" {
		return file.Close()
	}
	return nil
}

// openSink returns an error only for a directory that lies inside the checkout.
func openSink(o Options, checkout []string, now time.Time) (sink, error) {
	if o.NoTranscript {
		return sink{}, nil
	}
	if o.TranscriptTo != nil {
		return sink{Writer: o.TranscriptTo}, nil
	}
	dir, err := TranscriptDir(o, checkout)
	if err != nil {
		return sink{}, err
	}
	f, err := createTranscript(dir, now)
	if err != nil {
		return sink{err: err}, nil //nolint:nilerr // no bad usage: the reading goes on, and cannot pass
	}
	return sink{Writer: f, path: f.Name()}, nil
}

// createTranscript makes a new run directory under dir, whose name sorts by time, and an
// empty transcript in it. It never touches an earlier run.
func createTranscript(dir string, now time.Time) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	run, err := os.MkdirTemp(dir, now.UTC().Format("20060102T150405.000Z")+"-")
	if err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(run, transcripts.FileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// TranscriptDir returns where a transcript goes so that it lies in none of the directories.
func TranscriptDir(o Options, checkout []string) (string, error) {
	// The default can lie inside a checkout of the home directory.
	choices := []string{transcripts.DefaultDir(), filepath.Join(os.TempDir(), fmt.Sprintf("converge-gate-runs-%d", os.Getuid()))}
	if o.TranscriptDir != "" {
		choices = []string{o.TranscriptDir}
	}
	for _, dir := range choices {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		resolved := resolveExisting(dir)
		if !slices.ContainsFunc(checkout, func(top string) bool { return paths.Within(top, resolved) }) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the transcript directory %s is inside the checkout, which a reading never writes to: "+
		"name one outside it with --transcript-dir, or pass --no-transcript", words.Name(choices[0]))
}

// resolveExisting resolves the symlinks in as much of a path as exists.
func resolveExisting(p string) string {
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		return filepath.ToSlash(resolved)
	}
	if parent := filepath.Dir(p); parent != p {
		return paths.From(resolveExisting(parent), filepath.Base(p))
	}
	return filepath.ToSlash(p)
}
