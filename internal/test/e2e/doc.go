// Package e2e tests, against real git, the promises that are no row of the case
// table: remedies work, the gate only reads, no secret is recorded, failures
// never pass, and the clean-up recipe in the docs is safe.
//
// It has only tests, one subject a file. They need a POSIX shell. The ones that
// take long are behind a build tag:
//
//	go test -tags slow ./internal/test/e2e
package e2e
