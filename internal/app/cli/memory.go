package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap grow to 48 MiB before garbage is first collected. Most
// commands end before that, and would otherwise spend a tenth of their time on collecting
// a heap of a few MiB again and again. A command that needs more goes on at Go's usual pace.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const percent = 1200 // at 100, the first collection comes at 4 MiB
	usual := debug.SetGCPercent(percent)
	// Nothing refers to this object, so the first collection runs its clean-up.
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
