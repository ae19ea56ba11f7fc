package probe

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// scratchIndex points git at a temporary index of the entries in Input, each as
// "mode id path" and in index order. They have no flags and no stat data, so git
// must read every file, and it applies its own line-end rules as it does.
func scratchIndex(q Question, c *invocation) (func(), error) {
	data, err := encodeIndex(List(q.Input).Items())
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
	c.env = append(slices.Clip(c.env), "GIT_INDEX_FILE="+f.Name())
	c.set("core.sparseCheckout", "false")
	return remove, nil
}

func encodeIndex(entries []string) ([]byte, error) {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x02"), uint32(len(entries)))
	var id string
	for _, entry := range entries {
		fields := strings.SplitN(entry, " ", 3)
		if len(fields) != 3 || !objectID(fields[1]) {
			return nil, fmt.Errorf("%q is no index entry", entry)
		}
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		if err != nil {
			return nil, err
		}
		id = fields[1]
		record := make([]byte, statSize)
		binary.BigEndian.PutUint32(record[24:], uint32(mode))
		if record, err = hex.AppendDecode(record, []byte(id)); err != nil {
			return nil, err
		}
		record = binary.BigEndian.AppendUint16(record, uint16(min(len(fields[2]), 0xfff)))
		record = append(record, fields[2]...)
		data = append(append(data, record...), make([]byte, 8-len(record)%8)...)
	}
	sum := hasherFor(id)
	sum.Write(data)
	return sum.Sum(data), nil
}
