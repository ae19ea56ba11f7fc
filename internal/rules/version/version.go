// Package version names the changes to the rules, so that a transcript replays
// under the rules that wrote it.
//
// A reading carries its version. A rule that changed keeps both behaviours, and
// asks whether the change is in force:
//
//	if t.Has(version.CurrentEvidence) { … }
//
// An older version must go on asking the same questions and citing the same
// answers. Flags, reducers and scheduling are free to change, and so is prose,
// since it is compared only under the current version. These are not:
//
//   - the shape of an answer: a new shape is a new op, and no op is deleted;
//   - a parser, or the list of harmless warnings;
//   - the use of a config key that older answers lack, since it looks unset there.
package version

// A Version is a numbered set of questions and judgments.
type Version int

// The oldest and the newest version that this build has.
const (
	First   Version = 1
	Current Version = 2
)

// Known reports whether this build has the version's rules.
func (v Version) Known() bool { return First <= v && v <= Current }

// Has reports whether a change is in force.
func (v Version) Has(c Change) bool { return v >= changes[c].since }

// CorrectedLater describes each false "safe" that this version could give, and that a later one corrects.
func (v Version) CorrectedLater() []string {
	var corrected []string
	for _, change := range changes {
		if v < change.since && change.falseSafe != "" {
			corrected = append(corrected, change.falseSafe)
		}
	}
	return corrected
}
