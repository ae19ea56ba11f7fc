package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/configfile"
	"github.com/converge-gate/converge-gate/internal/format/listing"
)

const maxSettings = 1 << 20

// settings answers with the config file's kind and then its values, so that its
// comments stay out of the transcript.
func settings(_ context.Context, q Question, out *listing.Writer) error {
	kind, err := lstat(q.Path)
	if err != nil || kind != listing.File {
		out.Add(kind, "")
		return err
	}
	data, err := readFile(q.Path, maxSettings+1)
	if err == nil {
		listSettings(data, out)
	}
	return err
}

func committedSettings(_ Question, in *bufio.Reader) (string, error) {
	header, err := in.ReadString('\n')
	if errors.Is(err, io.EOF) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var out listing.Writer
	length, isBlob := strings.CutPrefix(strings.TrimSpace(header), "blob ")
	size, err := strconv.ParseUint(length, 10, 63)
	switch {
	case strings.HasSuffix(header, " missing\n"):
		out.Add(listing.Absent, "")
	case !isBlob || err != nil:
		out.Add(listing.Dir, "")
	default:
		data := make([]byte, min(size, maxSettings+1))
		if _, err := io.ReadFull(in, data); err != nil {
			return "", err
		}
		listSettings(data, &out)
	}
	return out.End(), nil
}

// listSettings gives each value as "line key value", or one denial for a file that does not parse.
func listSettings(data []byte, out *listing.Writer) {
	out.Add(listing.File, "")
	if len(data) > maxSettings {
		out.Deny("", errors.New("it is larger than 1 MiB"))
		return
	}
	values, err := configfile.Parse(data)
	if err != nil {
		out.Deny("", err)
	}
	for _, v := range values {
		out.Add(listing.Value, fmt.Sprintf("%d %s %s", v.Line, v.Key, redact(v.Text)))
	}
}
