package report_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/report"
)

func TestAZeroOrUnknownOutcomeIsUnknown(t *testing.T) {
	for document, exit := range map[string]int{
		`{}`: 3, `{"outcome":""}`: 3, `{"outcome":"later"}`: 3, `{"outcome":"unknown"}`: 3,
		`{"outcome":"converged"}`: 0, `{"outcome":"removable"}`: 0, `{"outcome":"unconverged"}`: 1, `{"outcome":"keep"}`: 1,
	} {
		var r report.Report
		if err := json.Unmarshal([]byte(document), &r); err != nil || r.Outcome.ExitCode() != exit || exit == 3 && r.Outcome.String() != "unknown" {
			t.Errorf("%s: %s, exit %d, %v; want exit %d", document, r.Outcome, r.Outcome.ExitCode(), err, exit)
		}
	}
	if o := report.Outcome(200); o.String() != "unknown" || o.ExitCode() != 3 {
		t.Errorf("an outcome out of range is %s, exit %d", o, o.ExitCode())
	}
}

func TestOutermost(t *testing.T) {
	site := func(path, parent, dir string, o report.Outcome) report.Site {
		s := report.Site{Path: path, Parent: parent, Outcome: o}
		if dir != "" {
			s.Directory = &dir
		}
		return s
	}
	r := report.Report{Sites: []report.Site{
		site(".", "", "/ws", report.Removable),
		site("a", ".", "/ws/a", report.Removable),
		site("/ws-side", ".", "/ws-side", report.Removable),
		site("/ws-side/gone", "/ws-side", "", report.Removable),
		site("/ws-side/gone/b", "/ws-side/gone", "/ws-side/gone/b", report.Removable),
		site("/kept", "", "/kept", report.Keep),
		site("/kept/c", "/kept", "/kept/c", report.Removable),
		site("/kept/gone", "/kept", "", report.Removable),
		site("/unknown", "", "/unknown", report.Unknown),
	}}
	var got []string
	for _, s := range r.Outermost() {
		got = append(got, s.Path)
	}
	if diff := cmp.Diff([]string{".", "/ws-side", "/kept/c"}, got); diff != "" {
		t.Error(diff)
	}
}
