package transcripts

import (
	"errors"

	"github.com/converge-gate/converge-gate/internal/format/artifact"
)

// Open reads the transcript at path, as [Read] does. The path may also name a
// directory or a zip archive that holds exactly one [FileName], at any depth.
func Open(path string) (*Transcript, error) {
	files, err := artifact.Open(path)
	if broken, ok := errors.AsType[artifact.ZipError](err); ok {
		return &Transcript{}, DamageError{broken.Cause}
	}
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return read(files.Transcript, budget{size: files.Size, zipped: files.Zipped})
}
