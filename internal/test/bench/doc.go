// Package bench measures the gate against the least that git itself must do,
// and holds the number of git processes to its budget.
//
//	go test ./internal/test/bench -run '^$' -bench . -benchtime 11x -timeout 1h
package bench
