package save

import (
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// A shape is a kind of secret that can be told by its text.
type shape struct {
	what    string
	pattern *regexp.Regexp
}

// shapes are compiled on first use, so that no other command starts later for them.
var shapes = sync.OnceValue(compileShapes)

// Each pattern starts with a literal, which the search skips ahead to.
func compileShapes() []shape {
	return []shape{
		// Code that only names the header has a quote after it.
		{"a private key", regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])[\s\\\w+/=:,]{0,400}`)},
		{"a private key", regexp.MustCompile(`PuTTY-User-Key-File-[23]: ssh-(?s:.{0,400})`)},
		{"a private key", regexp.MustCompile(`AGE-SECRET-KEY-1[0-9A-Z]{58}`)},
		{"a JWT", regexp.MustCompile(`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`)},
		{"a GitHub token", regexp.MustCompile(`gh[pousr]_[A-Za-z0-9]{20,}`)},
		{"a GitHub token", regexp.MustCompile(`github_pat_\w{20,}`)},
		{"a GitLab token", regexp.MustCompile(`gl(?:pat|cbt|dt|ptt|rt)-[\w-]{20,}`)},
		{"an AWS access key", regexp.MustCompile(`AKIA[0-9A-Z]{16}\b`)},
		{"an AWS access key", regexp.MustCompile(`ASIA[0-9A-Z]{16}\b`)},
		{"a Google API key", regexp.MustCompile(`AIza[\w-]{35}`)},
		{"a Slack token", regexp.MustCompile(`xox[abeprs]-[0-9]+-[\w-]{10,}`)},
		{"a Slack webhook", regexp.MustCompile(`hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`)},
		{"a Stripe key", regexp.MustCompile(`sk_live_[A-Za-z0-9]{20,}`)},
		{"a Stripe key", regexp.MustCompile(`rk_live_[A-Za-z0-9]{20,}`)},
		{"an API key", regexp.MustCompile(`sk-(?:(?:ant|proj|svcacct)-[\w-]{30,}|[A-Za-z0-9]{48})`)},
		{"an npm token", regexp.MustCompile(`npm_[A-Za-z0-9]{36}`)},
		{"a PyPI token", regexp.MustCompile(`pypi-AgE[\w-]{50,}`)},
		{"a Hugging Face token", regexp.MustCompile(`hf_[A-Za-z]{34}`)},
		{"a SendGrid key", regexp.MustCompile(`SG\.[\w-]{22}\.[\w-]{43}`)},
	}
}

// secrets has what each piece of text is, by that text. It is never shown.
type secrets map[string]string

// A scanner finds secrets in content of any size, a piece at a time.
type scanner struct{ buffer []byte }

const (
	piece = 1 << 20
	// overlap is read twice, so that a secret across two pieces is whole in one.
	overlap = 16 << 10
)

func (s *scanner) scan(content io.Reader) (secrets, error) {
	if s.buffer == nil {
		s.buffer = make([]byte, piece)
	}
	found := secrets{}
	for kept := 0; ; kept = copy(s.buffer, s.buffer[piece-overlap:]) {
		n, err := io.ReadFull(content, s.buffer[kept:])
		found.addFrom(s.buffer[:kept+n])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (found secrets) addFrom(text []byte) {
	for _, shape := range shapes() {
		for _, at := range shape.pattern.FindAllIndex(text, -1) {
			if text[at[0]] == '-' || startsWord(text, at[0]) {
				found[string(text[at[0]:at[1]])] = shape.what
			}
		}
	}
}

// startsWord tells a token from a run in the middle of encoded data. An escape such as \n may come before one.
func startsWord(text []byte, at int) bool {
	if at == 0 || at >= 2 && text[at-2] == '\\' {
		return true
	}
	c := text[at-1]
	isLetter := c|0x20 >= 'a' && c|0x20 <= 'z'
	return !isLetter && (c < '0' || c > '9')
}

// beyond says what the first secret is that an earlier version lacks, or returns "".
// One that was there before is either published already, or is found in the commit that brought it.
func (found secrets) beyond(earlier secrets) string {
	for _, text := range slices.Sorted(maps.Keys(found)) {
		if earlier[text] == "" {
			return finding.LikelySecret + "it holds " + found[text]
		}
	}
	return ""
}
