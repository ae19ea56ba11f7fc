package repository

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/git/lfs"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/machine/files"
	"github.com/converge-gate/converge-gate/probe"
)

// linePerObject reduces the output of cat-file --batch to one line for each object, made from
// its first bytes, so that no content is recorded. A missing object is an error.
func linePerObject(most int64, line func(start []byte) string) git.Reducer {
	return func(_ probe.Question, in *bufio.Reader) (string, error) {
		var out strings.Builder
		var start []byte
		err := git.EachObject(in, func(o git.BatchObject) (err error) {
			if o.Missing() {
				return fmt.Errorf("an object is not here: %.64s", o.Header+"\n")
			}
			start, err = o.Start(start, most)
			out.WriteString(line(start) + "\n")
			return err
		})
		if err != nil {
			return "", err
		}
		return out.String(), nil
	}
}

var taggerLine = lazy.Regexp(`\Aobject .*\ntype .*\ntag .*\ntagger .*<(.*)> (\d{1,18}) `)

// tagger gives "time email", or "0" for a tag that names nobody.
func tagger(tag []byte) string {
	if m := taggerLine().FindSubmatch(tag); m != nil {
		return string(m[2]) + " " + string(m[1])
	}
	return "0"
}

// lfsObject gives the id of the LFS object that a blob points to, or "-".
func lfsObject(blob []byte) string {
	if oid, ok := lfs.ParsePointer(blob); ok {
		return oid
	}
	return "-"
}

// committedSettings answers for a committed config file as package files does for one on disk.
func committedSettings(_ probe.Question, in *bufio.Reader) (string, error) {
	var answer string
	err := git.EachObject(in, func(o git.BatchObject) error {
		var out listing.Writer
		switch {
		case strings.HasSuffix(o.Header, " missing"):
			out.Add(listing.Absent, "")
		case o.Missing() || !strings.HasPrefix(o.Header, "blob "):
			out.Add(listing.Dir, "")
		default:
			data, err := o.Start(nil, files.MaxSettings+1)
			if err != nil {
				return err
			}
			files.ListSettings(data, &out)
		}
		answer = out.End()
		return nil
	})
	return answer, err
}
