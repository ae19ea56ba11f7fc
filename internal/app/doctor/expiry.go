package doctor

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// soon is how far ahead an expiry is worth a warning.
const soon = 30 * day

// containers foresees git gc. It drops an unlocked registration whose recorded
// path is missing once the registration's index file is old, and at once if there
// is no index. The times of its other files do not count.
func (e examination) containers() []Finding {
	var sites []report.Site
	for _, s := range e.Sites {
		if s.Container && s.AdminDir != nil && s.Kind != report.CloneSite {
			sites = append(sites, s)
		}
	}
	if len(sites) == 0 {
		return fine("containers", "no worktree is registered under a container's path")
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
		case expires.IsZero() || expires.Sub(e.now) > soon:
			continue
		case expires.After(e.now):
			f.Message = "git gc here will drop the registration of " + s.Path + " from " + expires.Format(time.DateOnly) + " on"
		default:
			f.Message = "the next git gc here will drop the registration of " + s.Path
		}
		all = append(all, f)
	}
	if len(all) == 0 {
		return fine("containers", words.Count(len(sites), "worktree")+" under a container's path, and git gc expires none within 30 days")
	}
	return all
}

var relativeDate = regexp.MustCompile(`^(\d{1,5})[. ]+(second|minute|hour|day|week|month|year)s?(?:[. ]+ago)?$`)

// expiry returns when an index written at this time expires, or the zero time for
// never. It knows the usual spellings, and not all that git would guess at.
func expiry(setting string, written time.Time) (at time.Time, understood bool) {
	switch setting {
	case "never", "false":
		return time.Time{}, true
	case "now", "all":
		return written, true
	}
	match := relativeDate.FindStringSubmatch(strings.ToLower(setting))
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
