package transcriptpage_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
)

type suites struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Name    string  `xml:"name,attr"`
		Class   string  `xml:"classname,attr"`
		Failure *string `xml:"failure"`
		Error   *string `xml:"error"`
	} `xml:"testsuite>testcase"`
}

func junit(t *testing.T, audits ...reading.Audit) suites {
	t.Helper()
	var o transcriptpage.Overview
	for _, audit := range audits {
		o.Add("file", transcriptpage.NewRun(audit))
	}
	var out bytes.Buffer
	var got suites
	if err := errors.Join(o.JUnit(&out), xml.Unmarshal(out.Bytes(), &got)); err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for _, c := range got.Cases {
		if seen[c.Class+c.Name] {
			t.Errorf("GitLab would drop the second %q of %q", c.Name, c.Class)
		}
		seen[c.Class+c.Name] = true
	}
	if got.Tests != len(got.Cases) || got.Tests == 0 {
		t.Errorf("it counts %d of %d cases", got.Tests, len(got.Cases))
	}
	return got
}

func TestJUnitFailsExactlyWhenTheRunDoesNotPass(t *testing.T) {
	w := gittest.New(t)
	read := func(script string) reading.Audit {
		w.In(w.Clone, script)
		return replayed(t, transcripttest.Record(t, gate.Options{Dir: w.Clone}))
	}
	clean, waived, locked := read(`:`), read(`echo x >a.env`), read(`git worktree lock "$TREE"`)
	atRisk := read(`for b in one two; do git checkout -q -b $b main; commit $b.txt x; done`)
	for name, c := range map[string]struct {
		runs []reading.Audit
		// want counts the failures, errors and skips.
		want [3]int
	}{
		"clean":                {[]reading.Audit{clean}, [3]int{0, 0, 0}},
		"waived":               {[]reading.Audit{waived}, [3]int{0, 0, 1}},
		"could not tell":       {[]reading.Audit{locked}, [3]int{0, 1, 1}},
		"two of one code":      {[]reading.Audit{atRisk}, [3]int{2, 1, 1}},
		"two runs of one name": {[]reading.Audit{atRisk, atRisk}, [3]int{4, 2, 2}},
		"damaged":              {[]reading.Audit{open(t, "dropped")}, [3]int{0, 1, 0}},
		"forged":               {[]reading.Audit{replayed(t, forgeAPass(recordLogin(t)))}, [3]int{2, 2, 0}},
		"earlier rules":        {[]reading.Audit{open(t, "valid")}, [3]int{2, 2, 0}},
	} {
		if got := junit(t, c.runs...); [3]int{got.Failures, got.Errors, got.Skipped} != c.want {
			t.Errorf("%s: got %+v, want %v", name, got, c.want)
		}
	}
	var texts string
	for _, c := range junit(t, atRisk).Cases {
		if c.Failure != nil {
			texts += *c.Failure
		}
	}
	mustHave(t, texts, "branch one has 1 unpushed commit", "write two.txt")
}
