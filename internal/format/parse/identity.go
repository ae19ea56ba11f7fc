package parse

import (
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// An Identity says which file on disk a path leads to, however the path is spelled.
type Identity struct {
	// Kind is the kind of file that the path leads to. Symlinks are followed, so it is never a link.
	Kind listing.Kind
	// Chain has the device and inode of the file, and then of each directory above it. If the path does
	// not exist, Chain starts at the nearest directory that does.
	Chain []string
}

// Exists reports whether the path leads to something.
func (i Identity) Exists() bool { return i.Kind != listing.Absent && len(i.Chain) > 0 }

// Is reports whether both paths lead to the same thing.
func (i Identity) Is(other Identity) bool {
	return i.Exists() && other.Exists() && i.Chain[0] == other.Chain[0]
}

// Within reports whether the path is dir, lies under it, or would if it existed.
func (i Identity) Within(dir Identity) bool {
	return dir.Exists() && slices.Contains(i.Chain, dir.Chain[0])
}

// Identities returns a parser for the identities of n paths. A path that could not be read is an error.
func Identities(n int) func(string) ([]Identity, error) {
	return func(s string) ([]Identity, error) {
		records, err := Exactly(n)(s)
		if err != nil {
			return nil, err
		}
		identities := make([]Identity, n)
		for i, r := range records {
			if r.Kind == listing.Denied {
				return nil, errors.New(r.Cause)
			}
			identities[i] = Identity{Kind: r.Kind, Chain: strings.Fields(r.Text)}
		}
		return identities, nil
	}
}
