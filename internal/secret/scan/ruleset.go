package scan

import (
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// A ruleSet has all rules, divided by the text that they are tried on.
type ruleSet struct {
	// forExcerpts look for a token, so they need to see only the [excerpts] of a text.
	forExcerpts []*rule
	// forLines look for a password, which may be any word, or for a secret that spans lines.
	// They see the lines around each of their keywords.
	forLines []lineRule
}

// A lineRule is tried on the lines that lie within reach bytes of a keyword.
type lineRule struct {
	*rule
	reach int
}

// reaches has the rules of gitleaks for which an excerpt is not enough, besides those for one kind of file.
var reaches = map[string]int{
	"private-key":                     overlap,
	"curl-auth-header":                512,
	"curl-auth-user":                  512,
	"airtable-personnal-access-token": 1024,
	"facebook-access-token":           1024,
}

var loadedRules = sync.OnceValue(loadRules)

// loadRules takes gitleaks's rules from the text that is built into its library. It leaves out the global allowlist,
// which skips whole files by their names. The library's own detector is not used: it would compile every rule
// before the first search, and its imports would slow the start of every command.
func loadRules() *ruleSet {
	var builtIn struct{ Rules []*rule }
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &builtIn); err != nil {
		panic("the built-in rules of gitleaks cannot be read: " + err.Error())
	}
	set := &ruleSet{forLines: passwordRules()}
	for _, r := range builtIn.Rules {
		r.what = "a match for the gitleaks rule " + r.ID
		r.accepts = func(secret string) bool { return !isPlaceholder(secret) }
		switch {
		case r.Regex == "":
			// It goes by a file's name alone, which is the job of secret.ByName.
		case r.Path != "":
			set.forLines = append(set.forLines, lineRule{r, overlap})
		case reaches[r.ID] > 0:
			set.forLines = append(set.forLines, lineRule{r, reaches[r.ID]})
		default:
			set.forExcerpts = append(set.forExcerpts, r)
		}
	}
	// The catch-all comes last, so that a find is named after its vendor.
	catchAll := func(r *rule) bool { return r.ID == "generic-api-key" }
	last := set.forExcerpts[slices.IndexFunc(set.forExcerpts, catchAll)]
	set.forExcerpts = append(slices.DeleteFunc(set.forExcerpts, catchAll), last)
	return set
}

func (set *ruleSet) searchExcerpt(s search, excerpt string) {
	// No token is this long. The middle of a picture in base64 would only cost time.
	if len(excerpt) > overlap {
		excerpt = excerpt[:overlap/2] + "\n" + excerpt[len(excerpt)-overlap/2:]
	}
	lower := lowerASCII(excerpt)
	for _, r := range set.forExcerpts {
		if containsAny(lower, r.Keywords) {
			r.search(excerpt, s.found)
		}
	}
}

func (set *ruleSet) searchLines(s search, text string) {
	lower := lowerASCII(text)
	for _, r := range set.forLines {
		if !containsAny(lower, r.Keywords) || !r.appliesTo(s.name) {
			continue
		}
		for _, keyword := range r.Keywords {
			r.searchAround(keyword, text, lower, s.found)
		}
	}
}

func (r lineRule) searchAround(keyword, text, lower string, found *collection) {
	for next := 0; next < len(text); {
		offset := strings.Index(lower[next:], keyword)
		if offset < 0 {
			return
		}
		// One search serves every keyword within reach of this one, so it goes twice as far ahead.
		at := next + offset
		from := lineStart(text, max(0, at-r.reach), margin)
		to := lineEnd(text, min(len(text), at+2*r.reach), margin)
		r.search(text[from:to], found)
		next = at + r.reach + 1
	}
}
