package machine_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

func TestExploreGoesAsFarAsItIsTold(t *testing.T) {
	w := gittest.Empty(t)
	w.In(w.Root, `mkdir -p a/env/lib a/repo/.git; touch a/f.txt a/env/mark a/env/lib/m; ln -s env a/link`)
	top := []string{"o a", "d a/env", "f a/f.txt", "l a/link", "d a/repo"}
	for args, want := range map[string][]string{
		"peek":           {"o a"},
		"top":            top,
		"matching *.txt": {"o a", "f a/f.txt"},
		"all mark":       append(slices.Clone(top), "o a/env", "d a/env/lib", "f a/env/mark", "g a/repo"),
		"dirs":           {"o a", "d a/env", "d a/repo", "o a/env", "d a/env/lib", "o a/env/lib", "g a/repo"},
	} {
		got := list(t, probe.Question{Op: probe.Explore, Path: w.Root, Args: probe.ListOf(strings.Fields(args)...), Input: input("a")})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
}

func TestADirectoryThatHasGoneIsARefusal(t *testing.T) {
	w := gittest.Empty(t)
	a := ask(t, probe.Question{Op: probe.Explore, Path: w.Root, Args: probe.ListOf("all"), Input: input("gone")})
	if !strings.HasPrefix(a.Stdout, "! gone\x00") || !strings.Contains(a.Stdout, "vanished") {
		t.Errorf("%+v", a)
	}
}

func TestIdentitySeesThroughSpellings(t *testing.T) {
	w := gittest.Empty(t)
	w.In(w.Root, `mkdir -p a/b other; ln -s a/b link`)
	names := []string{"a", "a/b", "link", "link/..", "link/absent/deeper", "other"}
	for i, name := range names {
		names[i] = w.Root + "/" + name
	}
	ids, err := parse.Identities(len(names))(ask(t, probe.Question{Op: probe.Identity, Input: input(names...)}).Stdout)
	if err != nil {
		t.Fatal(err)
	}
	a, b, link, aboveLink, absent, other := ids[0], ids[1], ids[2], ids[3], ids[4], ids[5]
	got := []bool{link.Is(b), link.Within(a), aboveLink.Is(a), absent.Within(b), absent.Is(b), other.Within(a), a.Within(b), b.Within(absent)}
	if diff := cmp.Diff([]bool{true, true, true, true, false, false, false, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCompiledFilesAreKnownByTheirFirstBytes(t *testing.T) {
	pad := func(head string, n int) string { return head + strings.Repeat("\x00", n-len(head)) }
	for name, c := range map[string]struct{ head, want string }{
		"elf":       {pad("\x7fELF", 16) + "\x03", "x"},
		"core":      {pad("\x7fELF", 16) + "\x04", "-"},
		"mach-o":    {pad("\xcf\xfa\xed\xfe", 12) + "\x02", "x"},
		"mach-core": {pad("\xcf\xfa\xed\xfe", 12) + "\x04", "-"},
		"a.exe":     {pad("MZ", 60) + "\x40\x00\x00\x00PE", "x"},
		"MZ.txt":    {"MZ is how these notes start, and they go on for more than sixty-four bytes", "-"},
		"lib.a":     {"!<arch>\n/ ", "x"},
		"a.deb":     {"!<arch>\ndebian-binary", "-"},
		"a.wasm":    {"\x00asm\x01", "x"},
		"a.pyc":     {"\xa7\x0d\r\n", "x"},
		"dos.txt":   {"hi\r\n", "-"},
		"a.zip":     {"PK\x03\x04", "-"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/"+name, []byte(pad(c.head, 200)), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := list(t, probe.Question{Op: probe.Spares, Path: dir, Input: input("x " + name)}); got[0] != "= "+c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

// The file keeps its content, so "different" can only come from the size in the index.
func TestALargeFileIsNotReadOnceItsSizeDiffers(t *testing.T) {
	w := gittest.New(t)
	id := w.Sh(`dd if=/dev/zero of=big bs=1048576 count=9 2>/dev/null; git hash-object big`)
	index := w.Sh(`git rev-parse --absolute-git-dir`) + "/index"
	q := probe.Question{Op: probe.Blobs, Path: w.Tree, Args: probe.ListOf(index), Input: input(id + " big")}
	for _, step := range [][2]string{
		{`git add big`, "= same"},
		{`mv big ../big; echo small >big; touch -t 202001010000 big; git add big; mv ../big big`, "= different"},
		{`git update-index --cacheinfo 100644,` + id + `,big`, "= same"}, // which records no size
	} {
		w.Sh(step[0])
		if got := list(t, q); got[0] != step[1] {
			t.Errorf("after %s: %s", step[0], got)
		}
	}
}
