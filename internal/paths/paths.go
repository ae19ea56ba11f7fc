// Package paths works on slash-separated paths in the same way on every platform, so that a transcript
// recorded on Windows, for example, replays on Linux.
package paths

import (
	"cmp"
	"iter"
	"path"
	"strings"
)

// root returns the leading "/", "//" or "C:/" of an absolute path.
func root(p string) string {
	switch {
	case len(p) >= 3 && p[1:3] == ":/" && p[0]|0x20 >= 'a' && p[0]|0x20 <= 'z':
		return p[:3]
	case strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///"):
		return "//"
	case strings.HasPrefix(p, "/"):
		return "/"
	}
	return ""
}

// IsAbs reports whether p is absolute on some platform.
func IsAbs(p string) bool { return root(p) != "" }

// IsShare reports whether a clean path is the top of a Windows share, such as //server/share. Such a path
// has no parent, since //server is not a directory.
func IsShare(p string) bool { return root(p) == "//" && strings.Count(p, "/") == 3 }

// Unrooted returns p without its leading "/", "//" or "C:/".
func Unrooted(p string) string { return p[len(root(p)):] }

// Clean is [path.Clean], keeping the root.
func Clean(p string) string {
	if r := root(p); r != "" {
		return r + path.Clean("/" + p[len(r):])[1:]
	}
	return path.Clean(p)
}

// From returns p if it is absolute, and otherwise appends p to dir. It does not clean the result, because
// link/.. is not the same as "." if link is a symlink.
func From(dir, p string) string {
	if IsAbs(p) {
		return p
	}
	return strings.TrimSuffix(dir, "/") + "/" + p
}

// Join is [From] followed by [Clean].
func Join(dir, p string) string { return Clean(From(dir, p)) }

// Dir returns the parent of a clean path. A root is its own parent.
func Dir(p string) string { return Join(p, "..") }

// Rel returns the clean path p relative to dir, and whether p is dir or lies under it.
func Rel(dir, p string) (string, bool) {
	switch {
	case p == dir:
		return ".", true
	case dir == ".":
		return p, !IsAbs(p)
	}
	dir = strings.TrimSuffix(dir, "/")
	if len(p) > len(dir) && p[len(dir)] == '/' && p[:len(dir)] == dir {
		return p[len(dir)+1:], true
	}
	return "", false
}

// Within reports whether a clean path is dir or lies under it.
func Within(dir, p string) bool {
	_, ok := Rel(dir, p)
	return ok
}

// Upward yields a clean path and then each directory above it, but never "." or a root. For /a/b/c it
// yields /a/b/c, /a/b and /a.
func Upward(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, top := p, len(root(p)); len(rest) > top && rest != "." && yield(rest); {
			rest = rest[:max(0, strings.LastIndexByte(rest, '/'))]
		}
	}
}

// Suffixes returns each trailing part of a clean path, longest first. For /a/b/c it returns a/b/c, b/c and c.
func Suffixes(p string) []string {
	var all []string
	for rest := Unrooted(p); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		all = append(all, rest)
	}
	return all
}

// Compare orders paths so that the contents of a directory come directly after it: a, a/b, a.txt. Plain
// string order would put a.txt before a/b.
func Compare(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/', b[i] != '/' && a[i] < b[i]:
			return -1
		default:
			return 1
		}
	}
	return cmp.Compare(len(a), len(b))
}
