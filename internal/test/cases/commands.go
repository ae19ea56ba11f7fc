package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// commands are what a script can use besides testscript's own. None can be
// negated: "! exec" would also pass on a panic or a missing program.
func (s *script) commands() map[string]func(*testscript.TestScript, bool, []string) {
	all := map[string]func(*testscript.TestScript, bool, []string){}
	for usage, run := range map[string]func(*testscript.TestScript, []string){
		"build [FILE...]":         s.build,
		"then COMMANDS":           func(ts *testscript.TestScript, args []string) { s.shell(ts, args[0]) },
		"need WHAT":               s.need,
		"with NAME=VALUE [...]":   s.with,
		"deny PATH":               s.deny,
		"hold FILE":               s.hold,
		"check EXIT [ARG...]":     func(ts *testscript.TestScript, args []string) { s.runGate(ts, "check", args) },
		"removable EXIT [ARG...]": func(ts *testscript.TestScript, args []string) { s.runGate(ts, "removable", args) },
		"verdict SITE VERDICT":    s.verdict,
		"reason CODE SITE REGEXP": func(ts *testscript.TestScript, args []string) { s.reason(ts, "reason", args) },
		"waived CODE SITE REGEXP": func(ts *testscript.TestScript, args []string) { s.reason(ts, "waived", args) },
		"proof SITE REGEXP":       s.proof,
		"note REGEXP":             s.note,
	} {
		required, _, open := strings.Cut(usage, "[")
		fields := strings.Fields(required)
		all[fields[0]] = func(ts *testscript.TestScript, negated bool, args []string) {
			if n := len(fields) - 1; negated || len(args) < n || len(args) > n && !open {
				ts.Fatalf("usage: %s", usage)
			}
			run(ts, args)
		}
	}
	return all
}

// A claim is a reason in the words with which a script asserts it.
type claim struct{ command, code, site, message string }

func claimOf(r verdict.Reason) claim {
	c := claim{"reason", string(r.Code), r.Site, r.Message}
	if r.Waived {
		c.command = "waived"
	}
	return c
}

func (c claim) String() string {
	return fmt.Sprintf("%s %s %s '%s'", c.command, c.code, c.site, c.message)
}

func (s *script) last(ts *testscript.TestScript) *Reading {
	if len(s.Readings) == 0 {
		ts.Fatalf("the gate has not run yet")
	}
	return s.Readings[len(s.Readings)-1]
}

func (s *script) site(ts *testscript.TestScript, path string) report.Site {
	var known []string
	for _, site := range s.last(ts).report.Sites {
		if site.Path == path {
			return site
		}
		known = append(known, site.Path)
	}
	ts.Fatalf("the report has no site %s, only %q", path, known)
	return report.Site{}
}

func (s *script) verdict(ts *testscript.TestScript, args []string) {
	s.last(ts).judged = true
	site := s.site(ts, args[0])
	if site.Verdict != args[1] {
		ts.Fatalf("the verdict is %s", site.Verdict)
	}
	if proved := site.Proof != nil && len(site.Proof.Probes) > 0; proved != (site.Verdict == report.Collectable) || proved == (len(site.Reasons) > 0) {
		ts.Fatalf("a site has a proof if it is collectable, and else reasons; this one has %+v and %+v", site.Proof, site.Reasons)
	}
}

// reason asserts one reason. Each can be asserted once, and has to be.
func (s *script) reason(ts *testscript.TestScript, command string, args []string) {
	r, wording := s.last(ts), compile(ts, args[2])
	at := slices.IndexFunc(r.unclaimed, func(c claim) bool {
		return c.command == command && c.code == args[0] && c.site == args[1] && wording.MatchString(c.message)
	})
	if at < 0 {
		ts.Fatalf("no such reason among %s", r.unclaimed)
	}
	r.unclaimed = slices.Delete(r.unclaimed, at, at+1)
}

func (s *script) proof(ts *testscript.TestScript, args []string) {
	p := s.site(ts, args[0]).Proof
	if p == nil {
		ts.Fatalf("the site has no proof")
		return
	}
	match(ts, args[1], fmt.Sprintf("%s\nrests on: %s\nset aside: %s", p.Message, strings.Join(p.RestsOn, ", "), strings.Join(p.SetAside, ", ")))
}

func (s *script) note(ts *testscript.TestScript, args []string) {
	match(ts, args[0], strings.Join(s.last(ts).report.Notes, "\n"))
}

func match(ts *testscript.TestScript, pattern, text string) {
	if !compile(ts, pattern).MatchString(text) {
		ts.Fatalf("no match in %q", text)
	}
}

func compile(ts *testscript.TestScript, pattern string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	return re
}
