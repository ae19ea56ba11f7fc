package hook

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestCursorsEventOnWindows(t *testing.T) {
	const event = `{"workspace_roots": ["/c:/src/100%", "/D%3A/my%20ws", "C:\\src", "/c/src", "/cd:/x"]}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(event)
	for _, text := range []string{event, "\uFEFF" + event, wide} {
		e, err := ReadEvent(strings.NewReader(text))
		if diff := cmp.Diff([]string{"c:/src/100%", "D:/my ws", `C:\src`, "/c/src", "/cd:/x"}, e.directories("")); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}
