// Package rules decides what would be lost, given a request and something that answers questions.
//
// It uses no file, clock, environment or goroutine, so the same answers always
// give the same result. That is what lets a transcript be replayed.
//
// To follow a reading, start at [Run]. It takes these steps:
//
//  1. Open the repository: find it, read its config files, and find the worktrees
//     that git knows (open.go, and the packages forest and config).
//  2. Choose the worktrees that the command is about (scope.go).
//  3. Ask the four questions about each: what is there, do its files exist elsewhere,
//     do its commits, and is somebody using it (package survey)?
//  4. Count the work in the trash (package trash).
//  5. Give each worktree a verdict that covers the worktrees nested in it, and apply
//     the waivers (package fold, waive.go and baseline.go).
//  6. List where the work is kept, and how to save it (package holdings).
//  7. If the caller asked for it, plan a clean-up (package cleanup).
//
// The code says "site" for a directory that is a worktree, was one, or lies where one
// should be. The packages named above lie under internal, where no edge can import them.
package rules
