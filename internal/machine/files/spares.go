package files

import (
	"bytes"
	"context"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// spares puts tests to files, and records nothing of their content. Each item of
// Input is some letters, a space and a path relative to Path:
//
//	s  it equals the file at the same path under the directory in Args
//	x  its first bytes are those of a compiler's output
//	i  it is a .gitignore with a line that matches itself
//	+  skip it unless the item before it passed a test
//
// The answer is one value with a letter for each item: the first test that it passed, or "-".
func spares(ctx context.Context, q probe.Question, out *listing.Writer) error {
	other := under(strings.TrimSuffix(string(q.Args), "\x00"))
	var passed []byte
	for _, item := range probe.List(q.Input).Items() {
		if err := ctx.Err(); err != nil {
			return err
		}
		tests, rel, _ := strings.Cut(item, " ")
		name := paths.From(q.Path, rel)
		result := byte('-')
		switch {
		case strings.Contains(tests, "+") && bytes.HasSuffix(passed, []byte("-")):
		case strings.Contains(tests, "s") && isCopy(ctx, name, other, rel):
			result = 's'
		case strings.Contains(tests, "x") && isCompiled(name):
			result = 'x'
		case strings.Contains(tests, "i") && ignoresItself(name):
			result = 'i'
		}
		passed = append(passed, result)
	}
	out.Add(listing.Value, string(passed))
	return nil
}

func ignoresItself(name string) bool {
	data, err := disk.ReadFile(name, 4<<10)
	return err == nil && slices.ContainsFunc(strings.Split(string(data), "\n"), func(line string) bool {
		pattern := strings.TrimPrefix(strings.TrimSpace(line), "/")
		return slices.Contains([]string{"*", "**", "**/*", ".*", ".gitignore"}, pattern)
	})
}

// isCompiled returns false for a file that cannot be read, so that the file is kept.
func isCompiled(name string) bool {
	head, err := disk.ReadFile(name, 1<<10)
	return err == nil && compiled(path.Ext(name), head)
}

// compiled knows object files, libraries, programs and bytecode by their first
// bytes. A core dump has the format of a program, and cannot be made again.
func compiled(extension string, head []byte) bool {
	const elfCore, machOCore = 4, 4
	at := func(offset int, magic string) bool {
		return offset <= len(head) && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case len(head) < 24:
		return at(0, "\x00asm\x01\x00\x00\x00")
	case at(0, "\x7fELF"): // the type is in either byte order
		return head[16]|head[17] != elfCore
	case at(0, "\xcf\xfa\xed\xfe"), at(0, "\xce\xfa\xed\xfe"):
		return head[12] != machOCore
	case at(0, "MZ"): // a Windows program says where its real header is
		return len(head) >= 64 && at(int(binary.LittleEndian.Uint16(head[60:])), "PE\x00\x00")
	case at(0, "!<arch>\n"): // a library starts with its symbols, unlike a Debian package
		return at(8, "/ ") || at(8, "__.PKGDEF") || at(8, "__.SYMDEF") || at(68, "__.SYMDEF")
	case at(0, "FOR1"):
		return at(8, "BEAM")
	case extension == ".pyc":
		return at(2, "\r\n") && head[5] == 0
	case extension == ".gch":
		return at(0, "gpch")
	}
	// A Java class or a universal binary, WebAssembly, and LLVM's bitcode.
	return at(0, "\xca\xfe\xba\xbe") || at(0, "\x00asm\x01\x00\x00\x00") || at(0, "BC\xc0\xde")
}
