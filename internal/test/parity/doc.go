// Package parity has no code. Its test shows that every way to reach the gate
// gives the same report for the same repository.
package parity
