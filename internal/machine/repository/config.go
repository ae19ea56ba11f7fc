package repository

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/secret"
)

// redactConfig keeps of a setting that names a program only that it is set, since a command line can hold any
// secret. Keys are redacted too: a token can sit in a url.*.insteadOf key.
func redactConfig(out string) string {
	fields := strings.Split(out, "\x00")
	for i := 1; i < len(fields); i += 2 {
		key, value, set := strings.Cut(fields[i], "\n")
		section, _, _ := strings.Cut(key, ".")
		program := section == "filter" || section == "credential" || section == "includeif" || key == "core.sshcommand" || key == "user.name"
		switch {
		case program && value != "":
			value = secret.Marker
		case !strings.HasSuffix(key, ".fetch"):
			value = secret.RedactURL(value)
		}
		if dot := strings.LastIndexByte(key, '.'); section != "filter" && dot > len(section) {
			key = section + "." + secret.RedactURL(key[len(section)+1:dot]) + key[dot:]
		}
		fields[i] = key
		if set {
			fields[i] += "\n" + value
		}
	}
	return strings.Join(fields, "\x00")
}
