package report_test

import (
	"encoding/json"
	"fmt"

	"github.com/converge-gate/converge-gate/report"
)

// What --format json prints reads back as a Report.
func ExampleReport() {
	printed := `{"schema": "converge-gate.report/1", "command": "check", "outcome": "unconverged", "holdings": [
		{"kind": "branch", "name": "wip", "disposition": "local_only", "remedy": "converge-gate save --yes -C /src/app refs/heads/wip"},
		{"kind": "branch", "name": "main", "disposition": "integrated"}
	]}`
	var r report.Report
	if err := json.Unmarshal([]byte(printed), &r); err != nil {
		panic(err)
	}
	for _, h := range r.Holdings {
		if h.AtRisk() {
			fmt.Println(h.Name+":", h.Remedy)
		}
	}
	fmt.Println("exit", r.Outcome.ExitCode())
	// Output:
	// wip: converge-gate save --yes -C /src/app refs/heads/wip
	// exit 1
}

// An outcome that a later version invents is never taken for a pass.
func ExampleOutcome_UnmarshalText() {
	var o report.Outcome
	if err := o.UnmarshalText([]byte("probably-fine")); err != nil {
		panic(err)
	}
	fmt.Println(o, o.ExitCode())
	// Output: unknown 3
}
