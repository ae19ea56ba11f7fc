package scan

import (
	"maps"
	"slices"
	"strings"
)

// Secrets maps the text of each secret to what is known about it. The text is never shown.
type Secrets map[string]Secret

// A Secret describes one find.
type Secret struct {
	// What says what it is, as in "a GitHub token". It is safe to show.
	What string
	// Random is set for a string that has no known format, and only looks random.
	// Such a string counts only in a line that was never committed.
	Random bool
}

// Without returns the secrets that an earlier version of the content lacks.
// A secret that was there before is either published already, or is found in the commit that added it.
func (found Secrets) Without(earlier Secrets) Secrets {
	fresh := Secrets{}
	for text, secret := range found {
		if _, wasThere := earlier[text]; !wasThere {
			fresh[text] = secret
		}
	}
	return fresh
}

// KnownFormats returns the secrets that count in committed content, which are all but the random strings.
func (found Secrets) KnownFormats() Secrets {
	known := Secrets{}
	for text, secret := range found {
		if !secret.Random {
			known[text] = secret
		}
	}
	return known
}

// PossibleObjectIDs returns the random strings that have the form of a git object's full id, sorted.
// Each is a key of the map, so that the caller can delete those that do name an object.
func (found Secrets) PossibleObjectIDs() []string {
	const sha1Digits, sha256Digits = 40, 64
	var ids []string
	for text, secret := range found {
		if secret.Random && (len(text) == sha1Digits || len(text) == sha256Digits) && strings.Trim(text, "0123456789abcdef") == "" {
			ids = append(ids, text)
		}
	}
	slices.Sort(ids)
	return ids
}

// First says what one of the secrets is, or returns "" if there is none.
// It prefers a known format to a random string, and always chooses the same one.
func (found Secrets) First() string {
	if known := found.KnownFormats(); len(known) > 0 {
		found = known
	}
	if len(found) == 0 {
		return ""
	}
	return found[slices.Min(slices.Collect(maps.Keys(found)))].What
}
