package scan

import (
	"crypto/sha256"
	"strings"
)

const (
	// mostBytes bounds the memory that the finds in one file take. Each takes its text, and about entryBytes more.
	mostBytes  = 4 << 20
	entryBytes = 64
)

// A collection gathers the secrets of one file in bounded memory.
type collection struct {
	secrets Secrets
	bytes   int
	// surplus has one digest of all further finds of each kind. Any change among them changes
	// the digest, so a new secret at the end of a huge file still counts as new.
	surplus map[Secret]string
}

func newCollection() *collection {
	return &collection{secrets: Secrets{}, surplus: map[Secret]string{}}
}

func (c *collection) add(text string, secret Secret) {
	switch earlier, seen := c.secrets[text]; {
	case seen && (secret.Random || !earlier.Random):
		// The first description stays, unless a known format replaces "a random string".
	case seen || c.bytes < mostBytes:
		c.bytes += len(text) + entryBytes
		// A key that is part of the piece would keep the whole piece in memory.
		c.secrets[strings.Clone(text)] = secret
	default:
		c.surplus[secret] = digest(c.surplus[secret] + secret.What + text)
	}
}

func (c *collection) all() Secrets {
	for secret, key := range c.surplus {
		c.secrets[key] = secret
	}
	return c.secrets
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:])
}
