package doctor

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// expiryNotice is how long before a registration expires doctor starts to warn.
const expiryNotice = 30 * day

// containers warns about worktrees that git gc will soon forget. A worktree that was made in a container
// is registered under a path such as /workspace/fix, which does not exist on this machine. Unless the
// worktree is locked, git gc drops such a registration once its index file is older than
// gc.worktreePruneExpire, and at once if there is no index file. The age of the registration's other files
// does not matter.
func (e examination) containers() []Finding {
	var sites []report.Site
	for _, s := range e.Sites {
		if s.Container && s.AdminDir != nil && s.Kind != report.CloneSite {
			sites = append(sites, s)
		}
	}
	if len(sites) == 0 {
		return okFinding("containers", "no worktree is registered under a container's path")
	}
	setting := cmp.Or(e.Repository.PruneExpire, "3.months.ago")
	var all []Finding
	for _, s := range sites {
		f := Finding{
			Topic: "containers", Status: Warning, Command: e.command("config", "gc.worktreePruneExpire", "never"),
			Advice: "turn the expiry off: with the registration go its index and any detached commits",
		}
		files, cause := e.entries(*s.AdminDir)
		_, locked := files["locked"]
		written, indexed := files["index"]
		expires, understood := expiry(setting, written)
		switch {
		case cause != "":
			f.Status, f.Message = Unknown, "the registration of "+s.Path+" could not be read: "+cause
		case locked:
			continue
		case !indexed:
			f.Message = "the next git gc here will drop the registration of " + s.Path + ", which has no index"
			f.Advice, f.Command = "lock it, since no setting prevents this", ""
			if s.RecordedPath != nil {
				f.Command = e.command("worktree", "lock", *s.RecordedPath)
			}
		case !understood:
			f.Status, f.Message = Unknown, "could not work out when "+s.Path+" expires under gc.worktreePruneExpire = "+setting
		case expires.IsZero() || expires.Sub(e.now) > expiryNotice:
			continue
		case expires.After(e.now):
			f.Message = "git gc here will drop the registration of " + s.Path + " from " + expires.Format(time.DateOnly) + " on"
		default:
			f.Message = "the next git gc here will drop the registration of " + s.Path
		}
		all = append(all, f)
	}
	if len(all) == 0 {
		return okFinding("containers", words.Count(len(sites), "worktree")+" under a container's path, and git gc expires none within 30 days")
	}
	return all
}

var relativeDate = lazy.Regexp(`^(\d{1,5})[. ]+(second|minute|hour|day|week|month|year)s?(?:[. ]+ago)?$`)

// expiry returns when a registration expires, given gc.worktreePruneExpire and the time at which its index
// was written. The zero time means never. It understands the usual values, such as "now" and
// "3.months.ago", but not every date that git accepts.
func expiry(setting string, written time.Time) (at time.Time, understood bool) {
	switch setting {
	case "never", "false":
		return time.Time{}, true
	case "now", "all":
		return written, true
	}
	match := relativeDate().FindStringSubmatch(strings.ToLower(setting))
	if match == nil {
		return time.Time{}, false
	}
	n, _ := strconv.Atoi(match[1]) // five digits at most
	switch unit := match[2]; unit {
	case "year":
		return written.AddDate(n, 0, 0), true
	case "month":
		return written.AddDate(0, n, 0), true
	case "week":
		return written.AddDate(0, 0, 7*n), true
	case "day":
		return written.AddDate(0, 0, n), true
	default:
		return written.Add(time.Duration(n) * map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour}[unit]), true
	}
}
