package show

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// excerpt decodes at most room bytes of raw, and says how much it left out. Its
// cost does not depend on the rest, which a transcript can repeat for free.
func excerpt(raw string, room int, decode func(string) []string) []string {
	if len(raw) <= room {
		return decode(raw)
	}
	head := raw[:room]
	separator := "\n"
	if strings.Contains(head, "\x00") {
		separator = "\x00"
	}
	if end := strings.LastIndex(head, separator); end > 0 {
		head = head[:end+1]
	}
	return append(decode(head), "… and "+render.Bytes(int64(len(raw)-len(head)))+" more, which --format json has")
}

// records splits text at its NULs, or if it has none at its line ends.
func records(s string) []string {
	switch {
	case s == "":
		return nil
	case strings.Contains(s, "\x00"):
		return strings.Split(strings.TrimSuffix(s, "\x00"), "\x00")
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// answerLines decodes an answer, or the start of one, for a person.
func answerLines(p transcripts.Probe, s string) []string {
	var lines []string
	switch op := p.Question.Op; {
	case op == probe.Config:
		for pair := range slices.Chunk(records(s), 2) {
			lines = append(lines, strings.Replace(strings.Join(pair, ": "), "\n", " = ", 1))
		}
	case op == probe.Describe, op == probe.Reflog:
		lines = records(strings.NewReplacer("\x00\n", "\n", "\x00", "  ").Replace(s))
	case op == probe.CommittedSettings, !op.Git():
		lines = listingLines(p.Question, s)
	default:
		lines = records(s)
	}
	return lines
}

var kindNames = map[listing.Kind]string{
	listing.File: "file", listing.Dir: "directory", listing.Link: "symlink", listing.Pipe: "pipe",
	listing.Special: "special", listing.Absent: "absent", listing.Repo: "repository", listing.Cache: "cache",
	listing.Denied: "unreadable",
}

func listingLines(q probe.Question, s string) []string {
	found, err := listing.Parse(s)
	if err != nil {
		if found, err = listing.Parse(s + ".\x00"); err != nil { // an excerpt lacks the closing record
			return records(s)
		}
	}
	var lines []string
	unanswered := q.Input
	for _, r := range found {
		text := r.Text
		switch q.Op {
		case probe.Kinds, probe.Same, probe.Blobs: // these answer in the order asked, with no names
			var name string
			if name, unanswered, _ = strings.Cut(unanswered, "\x00"); r.Kind == listing.Value {
				text += ": " + name
			} else {
				text = name
			}
		case probe.Entries, probe.Clock:
			text = dated(text)
		case probe.Measure:
			if size, dirs, _ := strings.Cut(text, " "); r.Kind == listing.Value {
				text = size + " bytes in directory " + dirs + " of the input, counted from 0"
			} else {
				text = "last changed " + dated(text)
			}
		case probe.Read:
			if r.Kind == listing.File && text != "" {
				lines = append(lines, records(text)...)
				continue
			}
		}
		if r.Cause != "" {
			text += " (" + r.Cause + ")"
		}
		if r.Kind != listing.Value {
			kind := cmp.Or(kindNames[r.Kind], string(rune(r.Kind)))
			text = strings.TrimRight(kind+strings.Repeat(" ", max(1, 11-len(kind)))+text, " ")
		}
		lines = append(lines, text)
	}
	return lines
}

// dated spells out the Unix time that text starts with.
func dated(text string) string {
	stamp, rest, _ := strings.Cut(text, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return text
	}
	return strings.TrimSuffix(moment(time.Unix(seconds, 0))+"  "+rest, "  ")
}
