package transcripts

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io/fs"
	"os"

	"github.com/converge-gate/converge-gate/internal/words"
)

// Open reads the transcript at path, as [Read] does. The path may also name a
// directory or a zip archive that holds exactly one [FileName], at any depth.
func Open(path string) (*Transcript, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return openOnly(os.DirFS(path), path)
	}
	in := bufio.NewReader(f)
	if magic, _ := in.Peek(2); string(magic) != "PK" {
		return Read(in)
	}
	archive, err := zip.NewReader(f, info.Size())
	if err != nil {
		return &Transcript{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return openOnly(archive, path)
}

// openOnly refuses to choose among transcripts: the reader would take the
// verdict on one for a verdict on all.
func openOnly(tree fs.FS, name string) (*Transcript, error) {
	var found []string
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == FileName && entry.Type().IsRegular() {
			found = append(found, path)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", words.Name(name), err)
	case len(found) == 0:
		return nil, fmt.Errorf("%s holds no %s", words.Name(name), FileName)
	case len(found) > 1:
		return nil, fmt.Errorf("%s holds %d transcripts (%s): name one of them, after unpacking a zip", words.Name(name), len(found), words.Some(found))
	}
	f, err := tree.Open(found[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", words.Name(name), err)
	}
	defer f.Close()
	return Read(f)
}
