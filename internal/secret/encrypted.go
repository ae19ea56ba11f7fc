package secret

import (
	"bytes"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// These find the marks that Ansible Vault and SOPS leave in a file.
var (
	encryptionMark = lazy.Regexp(`(?m)^\s*\$ANSIBLE_VAULT;\d|mac"?\s*[:=]\s*"?ENC\[AES256_GCM,data:`)
	ciphertext     = lazy.Regexp(`\$ANSIBLE_VAULT;.*\n(?:[ \t]*[0-9a-f]+\r?(?:\n|\z))*|ENC\[AES256_GCM,[^\]\s]*\]|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)-----[^-]*`)
)

// IsEncrypted reports whether Ansible Vault, SOPS or git-crypt has encrypted some content, or values in it.
func IsEncrypted(content []byte) bool {
	if bytes.HasPrefix(content, []byte("\x00GITCRYPT\x00")) {
		return true
	}
	mayBe := bytes.Contains(content, []byte("$ANSIBLE_VAULT;")) || bytes.Contains(content, []byte("ENC[AES256_GCM,"))
	return mayBe && encryptionMark().Match(content)
}

// Ciphertext returns the encrypted parts of such content. They look random, and are safe to publish.
func Ciphertext(content []byte) string {
	return string(bytes.Join(ciphertext().FindAll(content, -1), []byte("\n")))
}
