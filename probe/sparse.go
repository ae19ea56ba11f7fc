package probe

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
)

// guardObjects is for the commands that read the index. Whenever git makes an
// index sparse or expands one, even in memory, it writes the index's trees. So a
// full index is left full, and with a sparse one git gets a scratch object
// directory that borrows the real one.
func guardObjects(q Question, c *invocation) (func(), error) {
	if !isSparse(q.GitDir + "/index") {
		c.set("index.sparse", "false")
		return func() {}, nil
	}
	common := q.GitDir
	if shared, err := readFile(q.GitDir+"/commondir", 64<<10); err == nil {
		common = paths.From(q.GitDir, strings.TrimRight(string(shared), "\r\n"))
	}
	scratch, err := os.MkdirTemp("", "converge-gate-objects-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch object directory: %w", err)
	}
	c.borrow(common + "/objects")
	c.env = append(c.env, "GIT_OBJECT_DIRECTORY="+scratch)
	return func() { _ = os.RemoveAll(scratch) }, nil
}

// isSparse looks for the empty "sdir" extension, which at most one short one and the checksum follow.
func isSparse(index string) bool {
	f, size, err := openFile(index)
	if err != nil {
		return false
	}
	defer f.Close()
	tail := make([]byte, min(size, 256))
	_, err = f.ReadAt(tail, size-int64(len(tail)))
	return err != nil || bytes.Contains(tail, []byte("sdir\x00\x00\x00\x00"))
}
