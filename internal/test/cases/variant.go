package cases

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// VariantVariable names the variable from which the tests take their [Variant].
const VariantVariable = "CONVERGE_GATE_TEST_VARIANT"

// A Variant lists the newer repository formats that the fixtures use.
type Variant []string

// The formats.
const (
	sha256Objects = "sha256"
	reftable      = "reftable"
	relativePaths = "relative"
)

// ParseVariant reads names with commas between them. It adds those that git's
// own GIT_DEFAULT_HASH and GIT_DEFAULT_REF_FORMAT ask for.
func ParseVariant(list string) (Variant, error) {
	v := Variant(strings.FieldsFunc(list, func(r rune) bool { return r == ',' }))
	for _, name := range v {
		if name != sha256Objects && name != reftable && name != relativePaths {
			return nil, fmt.Errorf("%q is no variant: choose from %s, %s, %s", name, sha256Objects, reftable, relativePaths)
		}
	}
	if os.Getenv("GIT_DEFAULT_HASH") == sha256Objects {
		v = append(v, sha256Objects)
	}
	if os.Getenv("GIT_DEFAULT_REF_FORMAT") == reftable {
		v = append(v, reftable)
	}
	slices.Sort(v)
	return slices.Compact(v), nil
}

// settings returns the variables and global config that select the variant, and
// a script that fails in the seeded worktree if this git ignored them.
func (v Variant) settings() (env []string, config, check string) {
	for _, name := range v {
		test := ""
		switch name {
		case sha256Objects:
			env, test = append(env, "GIT_DEFAULT_HASH=sha256"), `test "$(git rev-parse --show-object-format)" = sha256`
		case reftable:
			env, test = append(env, "GIT_DEFAULT_REF_FORMAT=reftable"), `test -d "$CLONE/.git/reftable"`
		case relativePaths:
			config, test = "[worktree]\n\tuseRelativePaths = true\n", `grep -q '^gitdir: \.\./' "$TREE/.git"`
		}
		check += fmt.Sprintf("%s || { echo 'this git is too old for the variant %s' >&2; exit 1; }\n", test, name)
	}
	return env, config, check
}
