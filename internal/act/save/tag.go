package save

import (
	"bytes"
	"context"
	"errors"

	"github.com/converge-gate/converge-gate/internal/secret/scan"
)

// admitTag screens an annotated tag, which is pushed as it is. The tagged commit is screened like any other.
func (s *store) admitTag(ctx context.Context, j *job) error {
	if s.options.Branches {
		return errors.New("a branch cannot keep an annotated tag: push the tag yourself, or run converge-gate rescue")
	}
	var tag []byte
	if err := s.git.Read(ctx, []string{j.holding.Saving.TagObject}, func(_ string, content []byte) { tag = content }); err != nil {
		return err
	}
	// Only commits are screened, so a tag of a file or of another tag would publish what nobody has read.
	if !bytes.HasPrefix(tag, []byte("object "+j.holding.Commit+"\ntype commit\n")) {
		return errors.New("save pushes only a tag that points straight at a commit: run converge-gate rescue to keep this one")
	}
	found, err := scan.Content("", bytes.NewReader(tag))
	if err != nil {
		return err
	}
	if what := found.KnownFormats().First(); what != "" {
		return errors.New("its message is held back (" + likelySecret + "it holds " + what + ")")
	}
	return nil
}
