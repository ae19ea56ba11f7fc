package gittest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property from a fixed seed, unless -rapid.seed names another.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
