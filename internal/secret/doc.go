// Package secret says what a secret is. Everything that records, shows or pushes
// a repository's content asks here, so that one list serves them all.
//
//   - [ByName] knows a secret file by its path, such as .env or .ssh/id_rsa.
//   - [Tokens] finds the secrets in a text by their format, such as a GitHub token.
//   - [Redact] takes those tokens, and the passwords in URLs, out of a text.
//
// Package scan, below this one, searches whole files before they are pushed.
// No reading imports it.
package secret
