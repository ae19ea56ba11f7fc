package serve

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/browsertest"
	"github.com/converge-gate/converge-gate/internal/transcripttest"
)

func TestTheDashboardInABrowser(t *testing.T) {
	tab, w := browsertest.Start(t), transcripttest.Busy(t)
	c := Config{Options: gate.Options{Dir: w.Clone, Size: true}, Refresh: time.Hour} // the test refreshes, so no click races with one
	s := start(t, c)
	tab.Do(chromedp.Navigate(s.url))
	tab.Await("one('.outcome').textContent + ', ' + one('h2').textContent", "unconverged, At risk")
	tab.Await(`/ago|now/.test(one('.at-risk time').textContent) && /B$/.test(one('.site .size').textContent)`, "true")
	tab.Shot("dashboard")

	tab.Text("navigator.clipboard.writeText = async (text) => { window.copied = text }")
	tab.Click(".copy")
	tab.Await("one('.copy').textContent", "Copied")
	const done = "[data-key='.claude/worktrees/done']"
	tab.Click(done + " > summary")
	remedy := tab.Text("copied")
	w.In(w.Root, remedy)
	tab.Text("refresh()")
	tab.Await("all('.command code').some((code) => code.textContent === copied)", "false")
	tab.Await(`one("`+done+`").open`, "true")

	tab.Click(".reason.doubt .links a")
	tab.Await("location.pathname.startsWith('/transcripts/') && document.querySelector(':target')?.open", "true")

	w.In(w.Root, `git clone -q "$FORGE" repos/other`)
	c.Options.Dir, c.Recursive, c.Refresh = w.Root+"/repos", true, 200*time.Millisecond
	tab.View(1200, 900, "dark")
	tab.Do(chromedp.Navigate(start(t, c).url))
	tab.Await("one('h1').textContent", "unconverged of 2 repositories, 1 at risk, 0 could not tell, 1 safe")
	tab.Shot("dashboard-recursive")
	w.In(w.Root, `echo a >'repos/other/<img src=x>'`)
	tab.Await("one('h1').textContent.includes('2 at risk') && document.body.innerText.includes('<img src=x>') && document.images.length", "0")
	tab.View(390, 1200, "light")
	tab.Await("document.documentElement.scrollWidth <= innerWidth", "true")
	tab.Shot("dashboard-narrow")
	requests, faults := tab.Seen()
	for _, address := range requests {
		if !strings.HasPrefix(address, "http://127.0.0.1:") && !strings.HasPrefix(address, "data:") {
			t.Errorf("the page asked for %s", address)
		}
	}
	if len(faults) > 0 {
		t.Errorf("faults: %q", faults)
	}

	w.In(w.Root, `mv repos moved`)
	tab.Await("one('#stale').hidden", "false")
}
