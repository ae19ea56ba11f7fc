package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap grow to 48 MiB before the first garbage collection. Most commands end
// before that, and would otherwise spend a tenth of their time collecting a heap of a few MiB again and
// again. After the first collection, Go's usual setting applies again.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const percent = 1200 // at 100, the first collection comes at 4 MiB
	usual := debug.SetGCPercent(percent)
	// Nothing refers to this object, so the first collection frees it and runs the function that restores
	// the setting.
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
