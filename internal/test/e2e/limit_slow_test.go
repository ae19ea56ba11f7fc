//go:build linux && slow

package e2e

import (
	"testing"

	"github.com/converge-gate/converge-gate/report"
)

func TestJustUnderTheLimitOnSites(t *testing.T) {
	w := newWorld(t, "")
	w.makeDirs(w.Tree+"/.wt", 9_999)
	r := w.capped(nil, "removable")
	w.expect(r, report.Removable)
	w.equal("the sites", 10_000, len(r.Sites))
}

func TestAHugeFetchHeadIsOverTheLimit(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; git checkout -q --detach; commit a one); truncate -s 8G .git/FETCH_HEAD`)
	r := w.capped(nil, "removable", "--allow=unpushed")
	w.overLimit(r, "256 MiB")
}
