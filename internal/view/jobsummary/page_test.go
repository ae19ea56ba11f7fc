package jobsummary

import (
	"strings"
	"testing"
)

func TestAnyNumberOfFullListsFitsInOneMiB(t *testing.T) {
	p := &Page{}
	for range 20 {
		p.List("### Head\n\n", 1000, func(int) string { return "- " + Text(strings.Repeat("*", 1<<16)) + "\n" })
	}
	if got := strings.Count(p.String(), "more entries"); p.Len() >= 1<<20 || got != 20 {
		t.Errorf("the page has %d bytes, and %d of its 20 lists count their rest", p.Len(), got)
	}
}
