//go:build linux && slow

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/converge-gate/converge-gate/report"
)

// addEntries makes directories of hard links, which cost no inode.
func (w world) addEntries(parent string, dirs, each int) {
	for d := range dirs {
		dir := fmt.Sprintf("%s/%d/", parent, d)
		w.write(dir+"0", "")
		for i := 1; i < each; i++ {
			if err := os.Link(dir+"0", fmt.Sprint(dir, i)); err != nil {
				w.t.Fatal(err)
			}
		}
	}
}

func TestTheLimitOnAWalk(t *testing.T) {
	w := newWorld(t, `ignore data/`)
	w.addEntries(w.Tree+"/data/a", 1990, 1000)
	w.expect(w.capped(nil, "removable", w.Tree), report.Keep, "ignored "+siteA)
	w.addEntries(w.Tree+"/data/b", 10, 1000)
	w.overLimit(w.capped(nil, "removable", "--allow=ignored", "--size", w.Tree), "2,000,000")
}
