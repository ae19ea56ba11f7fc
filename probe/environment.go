package probe

import (
	"runtime"
	"slices"

	"github.com/converge-gate/converge-gate/internal/gitexec"
)

var fixed = []string{
	"LC_ALL=C",
	"GIT_OPTIONAL_LOCKS=0", // status would refresh the index
	"GIT_NO_LAZY_FETCH=1",  // a partial clone would fetch
	"GIT_ALLOW_PROTOCOL=",  // the same, for versions that lack the variable above
	"GIT_TERMINAL_PROMPT=0",
	"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=", // both can fake ancestry
	"GIT_REF_PARANOIA=1",                                      // a broken ref is an error, not an absence
	"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", // config can make these write files
	"GIT_FLUSH=0", // one write for each buffer rather than each line
}

// overrides outrank every config file.
var overrides = [][2]string{
	{"core.fsmonitor", ""}, // "false" is run as a command up to git 2.35
	{"core.hooksPath", gitexec.NoFile},
	{"core.untrackedCache", "false"},
	{"core.trustctime", "true"},
	{"core.checkStat", "default"},
	{"core.ignoreStat", "false"},
	{"core.useReplaceRefs", "false"},
	{"core.splitIndex", "false"},
	{"core.safecrlf", "false"}, // its warnings would count as a refusal
	{"core.warnAmbiguousRefs", "false"},
	{"sparse.expectFilesOutsideOfPatterns", "false"},
	{"advice.sparseIndexExpanded", "false"},
	{"advice.graftFileDeprecated", "false"},
	{"i18n.logOutputEncoding", "UTF-8"},
	{"log.follow", "false"},
}

func environment() []string { return slices.Clip(slices.Concat(fixed, gitexec.ToConfigure())) }

// An invocation is the environment and config of one git process.
type invocation struct {
	env    []string
	config [][2]string
}

func (c *invocation) set(key, value string) { c.config = append(c.config, [2]string{key, value}) }

// borrow lets git read another object directory.
func (c *invocation) borrow(objects string) { c.env = append(c.env, gitexec.Borrow(objects)) }

func hardened(env []string, q Question) invocation {
	c := invocation{env: env, config: slices.Clip(overrides)}
	if runtime.GOOS == "linux" {
		// A setting carried over from another system would hide F beside a tracked f.
		c.set("core.ignoreCase", "false")
	}
	for _, name := range q.Filters.Items() {
		for _, program := range []string{"clean", "process", "smudge"} {
			c.set("filter."+name+"."+program, "")
		}
		c.set("filter."+name+".required", "false")
	}
	if q.Objects != "" {
		c.borrow(q.Objects)
	}
	// Listed last by the config question, which shows that its answer is whole.
	c.set("convergegate.end", "true")
	return c
}
