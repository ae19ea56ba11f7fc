package save

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/git"
)

// signing says whether a store's checkpoints are signed.
type signing int

const (
	undecided signing = iota
	signed
	unsigned
)

// signingTime is how long a signing program may take. One that takes longer is waiting for a person.
const signingTime = 10 * time.Second

// sign stores a signed commit if commit.gpgsign asks for one, and returns its id. It returns "" if
// the commit is to be unsigned. A key that is locked is no reason to leave work unsaved.
func (s *store) sign(ctx context.Context, tree string, parents []string, message string) string {
	ctx, cancel := context.WithTimeout(ctx, signingTime)
	defer cancel()
	if s.signing == undecided && s.config.Bool("commit", "", "gpgsign") && s.signsUnasked(ctx) {
		s.signing = signed
	}
	if s.signing == signed {
		call := git.Call{Op: git.SignCommit, Revisions: append([]string{tree}, parents...), Input: strings.NewReader(message)}
		if id, err := s.git.Text(ctx, call); err == nil {
			return id
		}
	}
	s.signing = unsigned
	return ""
}

// signsUnasked reports whether the key can be tried without a prompt. Without a terminal ssh-keygen
// fails if it needs a passphrase, but gpg has its agent open a dialog, so gpg is tried first with that turned off.
func (s *store) signsUnasked(ctx context.Context) bool {
	var program string
	switch s.config.Get("gpg", "", "format") {
	case "ssh":
		return true
	case "x509":
		program = cmp.Or(s.config.Get("gpg", "x509", "program"), "gpgsm")
	default:
		program = cmp.Or(s.config.Get("gpg", "openpgp", "program"), s.config.Get("gpg", "", "program"), "gpg")
	}
	nameAndAddress := s.committer[:strings.LastIndexByte(s.committer, '>')+1]
	key := cmp.Or(s.config.Get("user", "", "signingkey"), nameAndAddress)
	return s.git.Run(ctx, git.Call{Op: git.TryGPG, Values: []string{program, key}}) == nil
}
