package rescue

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// A budget counts bytes against the size limit.
type budget struct{ used, limit int64 }

// A sizeError names what passed the limit.
type sizeError struct {
	what  string
	limit int64
}

func (e sizeError) Error() string {
	return fmt.Sprintf("%s takes the rescue past its limit of %s: raise --max-size", e.what, humanize.IBytes(uint64(e.limit)))
}

func (b *budget) spend(n int64, what string) error {
	if n > b.limit-b.used {
		return sizeError{what, b.limit}
	}
	b.used += n
	return nil
}

// A metered writer fails as soon as the budget is spent. It keeps its first
// error, which a process that writes to it would report only as a broken pipe.
type metered struct {
	to     io.Writer
	budget *budget
	what   string
	err    error
}

func (m *metered) Write(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.budget.spend(int64(len(p)), m.what)
	}
	if m.err == nil {
		n, m.err = m.to.Write(p)
	}
	return n, m.err
}
