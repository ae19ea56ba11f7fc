// Package probe is the only code that touches git or a checkout.
//
// Its seam is [Asker]: plain [Question] values go in and raw [Answer] values
// come out. [Runner] answers from the real machine, through a closed table of
// read-only operations. A recorder, a replayer or a fault injector can stand in
// for it, which is what makes a verdict reproducible from its transcript.
//
// Credentials are redacted here, below the seam, so the rules see exactly what
// is recorded. The bytes of working files never cross it: comparisons happen
// inside a probe and answer "same" or "different".
//
// Paths in questions and answers use forward slashes on every platform.
package probe
