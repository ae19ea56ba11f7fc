// Package corpus reads and writes the frozen transcripts of released rules.
//
// A corpus is a directory of archives, which must all replay for as long as its rules are
// current. A sample is one small archive taken from it, which must open in every later version.
// An archive is a tar file compressed as a whole, since similar transcripts share most of their bytes.
package corpus

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Extension ends the name of every archive.
const Extension = ".tar.zst"

// Dir returns the directory of one version's corpus, from the top of the project.
func Dir(rules int) string { return fmt.Sprintf("testdata/transcripts/rules-%d", rules) }

// SampleFile returns the archive with the sample of one version's corpus, from the top of the project.
func SampleFile(rules int) string {
	return fmt.Sprintf("testdata/transcripts/sample-%d%s", rules, Extension)
}

// Write makes a new archive of the transcripts. It never replaces one.
func Write(file string, byName map[string][]byte) (err error) {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	compressed, err := zstd.NewWriter(f, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(byName[name]))}); err != nil {
			return err
		}
		if _, err := archive.Write(byName[name]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

// Read returns the transcripts in all the archives of a directory, by name.
func Read(dir string) (map[string][]byte, error) {
	files, err := filepath.Glob(filepath.Join(dir, "*"+Extension))
	if err != nil {
		return nil, err
	}
	byName := map[string][]byte{}
	for _, file := range files {
		archived, err := ReadArchive(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for name, text := range archived {
			byName[filepath.Base(file)+":"+name] = text
		}
	}
	return byName, nil
}

// ReadArchive returns the transcripts in one archive, by name.
func ReadArchive(file string) (map[string][]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	unpacked, err := zstd.NewReader(f)
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	byName := map[string][]byte{}
	archive := tar.NewReader(unpacked)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return byName, nil
		} else if err != nil {
			return nil, err
		}
		if byName[header.Name], err = io.ReadAll(archive); err != nil {
			return nil, err
		}
	}
}
