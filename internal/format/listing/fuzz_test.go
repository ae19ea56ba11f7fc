package listing_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// FuzzRoundTrip shows that no name can add a record, and that no prefix passes for the whole.
func FuzzRoundTrip(f *testing.F) {
	f.Add("notes.txt", "permission denied")
	f.Add(".\x00f other", ".")
	f.Add("\xff\n", "")
	f.Fuzz(func(t *testing.T, name, cause string) {
		_, _ = listing.Parse(name) // any bytes at all must not panic
		var w listing.Writer
		w.Add(listing.File, name)
		w.Deny(name, errors.New(cause))
		whole := w.End()
		kept := strings.NewReplacer("\x00", "\ufffd").Replace
		got, err := listing.Parse(whole)
		want := []listing.Record{{Kind: listing.File, Text: kept(name)}, {Kind: listing.Denied, Text: kept(name), Cause: kept(cause)}}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		for n := range min(len(whole), 200) {
			if _, err := listing.Parse(whole[:n]); err == nil {
				t.Fatalf("the prefix %q parses", whole[:n])
			}
		}
	})
}
