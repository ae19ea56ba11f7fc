package gate

import (
	"io"
	"time"

	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// Options shape a reading. The zero Options read the repository that holds the
// working directory, and write a transcript to [transcripts.DefaultDir].
//
// Lists add to those of the config file. Relative paths start at the working
// directory, unless the field says otherwise.
type Options struct {
	// Dir is where the search for the repository starts.
	Dir string
	// Top requires Dir itself to be the top of a checkout.
	Top bool

	// Allow waives more: a code, or as "CODE:GLOB" only what matches the glob.
	Allow []verdict.Code
	// Forbid lets no waiver of these codes apply, whatever its source.
	Forbid []verdict.Code
	// Since is the path of a transcript of the same checkout, the baseline. What that
	// run already had is waived, as long as it is untouched.
	Since string
	// Strict drops the default waivers and the proof by content.
	Strict bool
	// Deep distrusts stat data, searches disposable directories for repositories,
	// and counts commits that only a reflog reaches.
	Deep bool
	// Live asks each remote for its refs. Nothing else uses the network.
	Live bool
	// Size measures the sites.
	Size bool

	// Places are more directories whose entries should be worktrees, relative to
	// each working tree.
	Places []string
	// Disposable are names or globs of more ignored content that holds no work.
	Disposable []string
	// Precious are globs for what is never disposable, and waived only by a glob of its own.
	Precious []string
	// Map rewrites recorded paths, each entry as FROM=TO.
	Map []string
	// Targets are globs for more branches of a remote on which work lands.
	Targets []string
	// Bare replaces the sibling bare repository, ../.bare.
	Bare string
	// LockFiles are advisory locks. While one is held, every site is busy.
	LockFiles []string
	// MinIdle keeps a site that was touched more recently than this.
	MinIdle time.Duration

	// Config replaces .converge-gate.toml of the main working tree.
	Config string
	// ConfigCommit, a full commit id, reads the file from that commit instead, and
	// Config is then a path inside the repository. If the repository lacks the
	// commit, .converge-gate.toml is not in force.
	ConfigCommit string
	// UserConfig is a config file that is read under the repository's, usually from
	// [DetectUserConfig]. If it is empty, none is.
	UserConfig string

	// Jobs is how many probes run at once. Zero means one more than the CPUs.
	Jobs int
	// Timeout bounds each probe. Zero means two minutes.
	Timeout time.Duration

	// TranscriptDir is where the run's directory is made. It must lie outside the checkout.
	TranscriptDir string
	// TranscriptTo, if set, takes the transcript in place of a file.
	TranscriptTo io.Writer
	// NoTranscript writes none.
	NoTranscript bool
	// CI identifies the job, usually from [DetectCI]. Its event SHA counts as
	// evidence for commits that were not made here.
	CI transcripts.CI

	// Progress is called, from one goroutine at a time, as probes finish.
	Progress func(answered, asked int)
	// Wrap puts another asker in front of the real one, to inject faults or replay
	// answers. The transcript's mode is then "harness".
	Wrap func(probe.Asker) probe.Asker
}
