package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// scratchIndex points git at a temporary index of the entries in Input, each as
// "mode id path" and in index order. They have no flags and no stat data, so git
// must read every file, and it applies its own line-end rules as it does.
func scratchIndex(q probe.Question, p *process) (func(), error) {
	data, err := encodeIndex(probe.List(q.Input).Items())
	if err != nil {
		return nil, err
	}
	f, err := os.CreateTemp("", "converge-gate-index-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch index: %w", err)
	}
	remove := func() { _ = os.Remove(f.Name()) }
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		remove()
		return nil, fmt.Errorf("writing a scratch index: %w", err)
	}
	p.setenv("GIT_INDEX_FILE", f.Name())
	p.configure("core.sparseCheckout", "false")
	return remove, nil
}

func encodeIndex(entries []string) ([]byte, error) {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(entries)))
	var id string
	for _, entry := range entries {
		fields := strings.SplitN(entry, " ", 3)
		if len(fields) != 3 || !parse.IsID(fields[1]) {
			return nil, fmt.Errorf("%q is no index entry", entry)
		}
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		if err != nil {
			return nil, err
		}
		id = fields[1]
		record := make([]byte, 40) // ten 32-bit fields of stat data, of which the seventh is the mode
		binary.BigEndian.PutUint32(record[24:], uint32(mode))
		if record, err = hex.AppendDecode(record, []byte(id)); err != nil {
			return nil, err
		}
		record = binary.BigEndian.AppendUint16(record, uint16(min(len(fields[2]), 0xfff)))
		record = append(record, fields[2]...)
		data = append(append(data, record...), make([]byte, 8-len(record)%8)...)
	}
	sum := NewHash(isSHA256(id))
	sum.Write(data)
	return sum.Sum(data), nil
}

// guardObjects is for the commands that read the index. Whenever git makes an
// index sparse or expands one, even in memory, it writes the index's trees. So a
// full index is left full, and with a sparse one git gets a scratch object
// directory that borrows the real one.
func guardObjects(q probe.Question, p *process) (func(), error) {
	if !isSparse(q.GitDir + "/index") {
		p.configure("index.sparse", "false")
		return func() {}, nil
	}
	common := q.GitDir
	if shared, err := disk.ReadFile(q.GitDir+"/commondir", 64<<10); err == nil {
		common = paths.From(q.GitDir, strings.TrimRight(string(shared), "\r\n"))
	}
	scratch, err := os.MkdirTemp("", "converge-gate-objects-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch object directory: %w", err)
	}
	p.borrow(common + "/objects")
	p.setenv("GIT_OBJECT_DIRECTORY", scratch)
	return func() { _ = os.RemoveAll(scratch) }, nil
}

// isSparse looks for the index extension "sdir", which marks a sparse index. It is empty, and only one short
// extension and the checksum can follow it. An index that cannot be read counts as sparse, which is the careful choice.
func isSparse(index string) bool {
	tail, err := disk.ReadEnd(index, 256)
	return err != nil || bytes.Contains(tail, []byte("sdir\x00\x00\x00\x00"))
}
