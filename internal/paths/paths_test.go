package paths_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/converge-gate/converge-gate/internal/paths"
)

func TestPathsMeanTheSameOnEveryPlatform(t *testing.T) {
	upward := func(p string) string { return fmt.Sprint(slices.Collect(paths.Upward(p))) }
	for _, c := range [][2]string{
		{paths.Clean("C:/a/../.."), "C:/"},
		{paths.Clean("//host/share/./x/"), "//host/share/x"},
		{paths.Clean("///a"), "/a"},
		{paths.Join("/a/b", "../c"), "/a/c"},
		{paths.Join("/a", "D:/c"), "D:/c"},
		{paths.From("/", "link/.."), "/link/.."},
		{paths.Dir("/a"), "/"},
		{paths.Dir("/"), "/"},
		{paths.Dir("C:/a"), "C:/"},
		{paths.Join("//host/share/ws", "a/b"), "//host/share/ws/a/b"},
		{fmt.Sprint(paths.Rel("//host/share", "//host/share/ws")), "wstrue"},
		{fmt.Sprint(paths.IsShare("//host/share"), paths.IsShare("//host/share/ws"), paths.IsShare("/a/b/c")), "true false false"},
		{upward("/a/b"), "[/a/b /a]"},
		{upward("C:/a/b"), "[C:/a/b C:/a]"},
		{upward("a/b"), "[a/b a]"},
		{upward("."), "[]"},
		{fmt.Sprint(paths.Suffixes("C:/a/b")), "[a/b b]"},
		{fmt.Sprint(paths.Rel("/a", "/a/b/c")), "b/ctrue"},
		{fmt.Sprint(paths.Rel("/", "/a")), "atrue"},
		{fmt.Sprint(paths.Rel("/a", "/a")), ".true"},
		{fmt.Sprint(paths.Within("/a", "/ab"), paths.Within("/a/b", "/a"), paths.Within(".", "/a")), "false false false"},
		{fmt.Sprint(slices.SortedFunc(slices.Values([]string{"a-b", "a/b", "a"}), paths.Compare)), "[a a/b a-b]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
