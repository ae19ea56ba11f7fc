package transcriptpage

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/transcripts"
)

// "Room" is a number of bytes of an input or an answer that a page may show.

// recordSize is the least room that one record takes, since an empty line costs as much to lay out as a short one.
const recordSize = 16

func separatorOf(s string) string {
	if strings.Contains(s, "\x00") {
		return "\x00"
	}
	return "\n"
}

// head returns as many whole records of raw as fit the room. It never looks at the rest,
// since a small transcript can use one huge answer thousands of times.
func head(raw string, room int) string {
	text := raw[:min(len(raw), room)]
	separator := separatorOf(text)
	end := 0
	for range room / recordSize {
		next := strings.Index(text[end:], separator)
		if next < 0 {
			if len(text) == len(raw) || end == 0 {
				return text
			}
			break
		}
		end += next + 1
	}
	// Some of git's records end in a NUL and a line end.
	if separator == "\x00" && strings.HasPrefix(raw[end:], "\n") {
		end++
	}
	return raw[:end]
}

// sizeOf is the room that raw needs to be shown whole, counted up to most.
func sizeOf(raw string, most int) int {
	text := raw[:min(len(raw), most)]
	return min(most, max(len(text), recordSize*(1+strings.Count(text, separatorOf(text)))))
}

// fairRoom returns the room that each input and answer may take, so that all of them
// together fit the total. The short ones are whole, and the long ones share the rest.
func fairRoom(probes []transcripts.Probe, total, most int) int {
	const least = 128
	var sizes []int
	for _, p := range probes {
		sizes = append(sizes, sizeOf(p.Question.Input, most), sizeOf(p.Answer.Stdout, most), sizeOf(p.Answer.Stderr, most))
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := total / (len(sizes) - i); size > share {
			return max(least, share)
		}
		total -= size
	}
	return most
}
