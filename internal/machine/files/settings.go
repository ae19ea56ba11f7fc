package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/configfile"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

// MaxSettings is the size of the largest config file that is read.
const MaxSettings = 1 << 20

// settings answers with the config file's kind and then its values, so that its
// comments stay out of the transcript.
func settings(_ context.Context, q probe.Question, out *listing.Writer) error {
	kind, err := lstat(q.Path)
	if err != nil || kind != listing.File {
		out.Add(kind, "")
		return err
	}
	data, err := disk.ReadFile(q.Path, MaxSettings+1)
	if err == nil {
		ListSettings(data, out)
	}
	return err
}

// ListSettings gives each value as "line key value", or one denial for a file that does not parse.
func ListSettings(data []byte, out *listing.Writer) {
	out.Add(listing.File, "")
	if len(data) > MaxSettings {
		out.Deny("", errors.New("it is larger than 1 MiB"))
		return
	}
	values, err := configfile.Parse(data)
	if err != nil {
		out.Deny("", err)
	}
	for _, v := range values {
		out.Add(listing.Value, fmt.Sprintf("%d %s %s", v.Line, v.Key, secret.Redact(v.Text)))
	}
}
