package transcripts

import (
	"encoding/json"

	"github.com/converge-gate/converge-gate/report"
)

// lastRulesWithLeftOut is the last version of the rules whose holdings have the key "leftOut".
const lastRulesWithLeftOut = 2

// A RecordedReport is a report with every key that its transcript has, also those that only earlier
// rules write. It encodes to the same keys and values as the report.json of that run.
type RecordedReport struct {
	report.Report
	Holdings []RecordedHolding `json:"holdings"`
}

// A RecordedHolding is one holding of a [RecordedReport].
type RecordedHolding struct {
	report.Holding
	// LeftOut says what the holding's remedy does not save. Only rules 1 and 2 write it.
	LeftOut string `json:"leftOut,omitempty"`
}

// Recorded is [Transcript.Report], together with the keys that a [report.Report] has no field for.
func (t *Transcript) Recorded() RecordedReport {
	r := RecordedReport{Report: t.Report(), Holdings: []RecordedHolding{}}
	for i, h := range r.Report.Holdings {
		r.Holdings = append(r.Holdings, RecordedHolding{Holding: h, LeftOut: t.End.LeftOut[i]})
	}
	return r
}

// readLeftOut returns the value for [End.LeftOut], from the line of an end record.
func readLeftOut(line []byte) (map[int]string, error) {
	var record struct {
		Holdings []struct {
			LeftOut string `json:"leftOut"`
		} `json:"holdings"`
	}
	if err := json.Unmarshal(line, &record); err != nil {
		return nil, err
	}
	leftOut := map[int]string{}
	for i, h := range record.Holdings {
		if h.LeftOut != "" {
			leftOut[i] = h.LeftOut
		}
	}
	return leftOut, nil
}
