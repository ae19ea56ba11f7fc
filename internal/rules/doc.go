// Package rules decides. Given a request and something that answers questions,
// it says what would be lost.
//
// It uses no file, clock, environment or goroutine, so the same answers always
// give the same result. That is what lets a transcript be replayed. A reading
// goes in these steps, each in the file of its name:
//
//  1. open finds the repository, its config file and the sites that git knows.
//  2. scope picks the sites that the command is about.
//  3. survey puts the four questions to them, and to their submodules: what is
//     there (forest), do its files exist elsewhere (dirt), do its commits (reach),
//     and is somebody using it (claim)?
//  4. fold gives each site a verdict that covers the sites nested in it.
//  5. waive turns verdicts into outcomes.
//  6. list names where the work is kept, and how to save it.
//
// The parts lie under internal, where no edge can import one.
package rules
