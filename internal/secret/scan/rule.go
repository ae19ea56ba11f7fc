package scan

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// A rule finds one kind of secret. Its exported fields are those of a rule in gitleaks's configuration.
type rule struct {
	ID string
	// Keywords are in lower case. The rule is tried, and compiled, only where one of them occurs.
	Keywords []string
	// Path, if set, limits the rule to the files whose names match it.
	Path string
	// Regex has the secret in the group SecretGroup, or else in its first group that is not empty, or else is the secret.
	Regex       string
	SecretGroup int
	// Entropy is the number of bits per character that a secret must exceed.
	Entropy    float64
	Allowlists []allowlist

	// what describes a find to the user.
	what string
	// accepts has the last word on a find.
	accepts func(secret string) bool
}

// An allowlist describes the matches of a rule that are no secrets.
type allowlist struct {
	// Regexes are tried on the secret, or on the "match" or the "line" if RegexTarget says so.
	Regexes     []string
	RegexTarget string
	StopWords   []string
	Paths       []string
}

var patterns sync.Map

// compiled compiles each of the rules' regular expressions once, on its first use. Most runs use only a few.
func compiled(expression string) *regexp.Regexp {
	known, ok := patterns.Load(expression)
	if !ok {
		known, _ = patterns.LoadOrStore(expression, lazy.Regexp(expression))
	}
	return known.(func() *regexp.Regexp)()
}

func (r *rule) appliesTo(name string) bool {
	return r.Path == "" || compiled(r.Path).MatchString(name)
}

// search collects the secrets that the rule finds in a text.
func (r *rule) search(text string, found *collection) {
	for _, at := range compiled(r.Regex).FindAllStringSubmatchIndex(text, -1) {
		secret := r.secretOf(text, at)
		match := text[at[0]:at[1]]
		line := text[lineStart(text, at[0], margin):lineEnd(text, at[1]-1, margin)]
		allows := func(a allowlist) bool { return a.allows(secret, match, line) }
		// Real keys of 32 hexadecimal digits often have less entropy than the rules ask for.
		isVaried := entropy(secret) > r.Entropy || isRandom(secret)
		if isVaried && r.accepts(secret) && !slices.ContainsFunc(r.Allowlists, allows) {
			found.add(secret, Secret{What: r.what})
		}
	}
}

func (r *rule) secretOf(text string, at []int) string {
	for group := max(1, r.SecretGroup); 2*group < len(at); group++ {
		if start, end := at[2*group], at[2*group+1]; end > start {
			return text[start:end]
		}
	}
	return text[at[0]:at[1]]
}

func (a allowlist) allows(secret, match, line string) bool {
	if len(a.Paths) > 0 {
		return false // a secret is a secret in any file
	}
	// Stop words are as short as "ios" and "act-", so a real key may contain one by chance.
	if len(a.StopWords) > 0 && !isRandom(secret) && containsAny(lowerASCII(secret), a.StopWords) {
		return true
	}
	target := secret
	switch a.RegexTarget {
	case "match":
		target = match
	case "line":
		target = line
	}
	return slices.ContainsFunc(a.Regexes, func(expression string) bool { return compiled(expression).MatchString(target) })
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// entropy returns Shannon's entropy of a text, in bits per byte.
func entropy(text string) float64 {
	var counts [256]int
	for _, c := range []byte(text) {
		counts[c]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
