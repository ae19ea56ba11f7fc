//go:build unix

package rescue_test

import "testing"

func TestARescueHasTheRealObjectsBehindReplaceRefs(t *testing.T) {
	for _, used := range []string{"true", "false"} {
		t.Run("core.useReplaceRefs="+used, func(t *testing.T) {
			x := start(t, `commit a real; commit b real; git gc -q; git config core.useReplaceRefs `+used+`
				git replace HEAD~ "$(git commit-tree -p HEAD~2 -m none 'HEAD~2^{tree}')"
				git replace HEAD:b "$(echo fake | git hash-object -w --stdin)"`)
			x.save()
			id := x.Sh(`git rev-parse HEAD`)
			x.same("the rescued files", "real\nreal", x.In(x.fresh, `git -c core.useReplaceRefs=false show `+id+`~:a `+id+`:b`))
		})
	}
}
