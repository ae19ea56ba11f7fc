package git

import (
	"io"
	"strings"
)

// head keeps the first whole lines written to it. A line cut short could hold
// half a credential that redaction no longer recognises.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := 64<<10 - len(h.kept)
	h.kept = append(h.kept, p[:min(room, len(p))]...)
	h.cut = h.cut || len(p) > room
	return len(p), nil
}

// ReadFrom spares each process a large buffer for a stream that is usually empty.
func (h *head) ReadFrom(r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{h}, struct{ io.Reader }{r}, make([]byte, 512))
}

func (h *head) String() string {
	s := string(h.kept)
	if h.cut {
		return s[:strings.LastIndexByte(s, '\n')+1] + "[more was cut]\n"
	}
	return s
}
