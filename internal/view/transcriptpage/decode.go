package transcriptpage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A line is one record of an input or an answer, in words. It reads as before, id, after.
type line struct {
	// key is what the record is about: a ref, a commit or a path. It may be empty.
	key           string
	before, after string
	// id is an object's, beside which its names will be put.
	id string
	// isName is set if the line is itself one of those names, so that it needs no others.
	isName bool
}

// decodeAnswer decodes as much of a probe's answer as fits the room, and says what it left out.
func decodeAnswer(p transcripts.Probe, room int) []line {
	q, raw := p.Question, p.Answer.Stdout
	// Some answers are shown beside the names in the input, which take more room than they do.
	q.Input = q.Input[:min(len(q.Input), 4*room)]
	decode, known := gitDecoders[q.Op]
	if !known {
		decode = listingLines
	}
	if raw == endRecord {
		return []line{{before: "nothing"}}
	}
	text := head(raw, room)
	lines, err := decode(q, text)
	// An answer that was cut to fit is expected to end in a parse error. If a whole answer does not parse, show it raw.
	if len(lines) == 0 || err != nil && len(text) == len(raw) {
		lines = plainLines(text)
	}
	return withRest(lines, len(raw)-len(text))
}

// decodeInput is [decodeAnswer] for what the question was asked about.
func decodeInput(q probe.Question, room int) []line {
	text := head(q.Input, room)
	lines := plainLines(text)
	if isRange(q.Op) {
		for i, l := range lines {
			if id, excluded := strings.CutPrefix(l.before, "^"); excluded && parse.IsID(id) {
				lines[i] = line{before: "compared with ", id: id}
			} else if l.id != "" {
				lines[i].before = "starting at   "
			}
		}
	}
	return withRest(lines, len(q.Input)-len(text))
}

// isRange reports whether an op's input is commits to start at, and after a "^" commits to stop at.
func isRange(op probe.Op) bool {
	return slices.Contains([]probe.Op{probe.Commits, probe.Count, probe.History, probe.Landings, probe.Changes, probe.Mainline, probe.Trees}, op)
}

func decodeErrors(a probe.Answer, room int) []line {
	text := head(a.Stderr, room)
	return withRest(plainLines(text), len(a.Stderr)-len(text))
}

func withRest(lines []line, rest int) []line {
	if rest == 0 {
		return lines
	}
	return append(lines, line{before: "… and " + reporttext.Bytes(int64(rest)) + " more, which --format json has"})
}

// records splits text at its NULs, or if it has none at its line ends.
func records(s string) []string {
	if s == "" {
		return nil
	}
	separator := separatorOf(s)
	return strings.Split(strings.TrimSuffix(s, separator), separator)
}

// plainLines leaves the records as they are, but for noticing a commit at the start of one.
func plainLines(s string) []line {
	var lines []line
	for _, record := range records(s) {
		first := record
		if end := strings.IndexAny(record, " \t"); end >= 0 {
			first = record[:end]
		}
		rest := strings.Fields(record[len(first):])
		seconds, notTime := strconv.ParseInt(first, 10, 64)
		switch {
		case parse.IsID(first):
			lines = append(lines, line{key: first, id: first, after: strings.Join(rest, " ")})
		case notTime == nil && len(rest) > 0 && parse.IsID(rest[0]): // rev-list --timestamp
			lines = append(lines, line{key: rest[0], before: column("commit"), id: rest[0], after: "of " + unixMoment(seconds)})
		default:
			lines = append(lines, line{before: record})
		}
	}
	return lines
}

// column pads a word so that what follows it lines up.
func column(word string) string { return word + strings.Repeat(" ", max(1, 11-len(word))) }
