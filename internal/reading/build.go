package reading

import (
	"cmp"
	"runtime/debug"
	"sync"

	"github.com/converge-gate/converge-gate/transcripts"
)

// A build that Go does not stamp itself sets these with -ldflags -X.
var buildVersion, buildCommit, buildClean string

// Build identifies this build of the gate.
func Build() transcripts.Build { return thisBuild() }

var thisBuild = sync.OnceValue(readBuild)

func readBuild() transcripts.Build {
	const module = "github.com/converge-gate/converge-gate"
	var b transcripts.Build
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "(devel)" {
				b.Version = m.Version
			}
		}
		// In another program, the stamp describes that program's source.
		for _, s := range info.Settings {
			if info.Main.Path == module && s.Key == "vcs.revision" {
				b.Commit = s.Value
			}
			b.Clean = b.Clean || info.Main.Path == module && s.Key == "vcs.modified" && s.Value == "false"
		}
	}
	if buildCommit != "" {
		b.Commit, b.Clean = buildCommit, buildClean == "true"
	}
	b.Version = cmp.Or(buildVersion, b.Version, "devel")
	return b
}
