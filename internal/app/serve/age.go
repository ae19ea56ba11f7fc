package serve

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// lastEdit returns when a working tree's uncommitted files last changed. The holding's own
// time is that of git's last write there, which an editor does not move. It returns nil
// rather than an age that may be too old.
func lastEdit(r report.Report, h report.Holding) *time.Time {
	const mostFiles = 2000
	var newest time.Time
	looked := 0
	note := func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		// A file that was deleted changed the nearest directory that is left.
		for os.IsNotExist(err) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
			info, err = os.Lstat(path)
		}
		looked++
		if err != nil || looked > mostFiles {
			return fs.ErrInvalid
		}
		if info.ModTime().After(newest) {
			newest = info.ModTime()
		}
		return nil
	}
	for _, files := range r.Files {
		if files.Code != verdict.Uncommitted || files.Directory != h.Directory {
			continue
		}
		for _, name := range files.Paths {
			if filepath.WalkDir(filepath.Join(files.Directory, name), note) != nil {
				return nil
			}
		}
	}
	if newest.IsZero() {
		return nil
	}
	return new(newest.UTC())
}
