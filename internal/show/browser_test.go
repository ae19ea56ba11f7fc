package show_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/browsertest"
	"github.com/converge-gate/converge-gate/internal/gittest"
	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/internal/transcripttest"
	"github.com/converge-gate/converge-gate/transcripts"
)

func visible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.getClientRects().length).length", selector)
}

const fits = "document.documentElement.scrollWidth <= innerWidth"

func TestThePageInABrowser(t *testing.T) {
	tab := browsertest.Start(t)
	visit := func(f format, read *transcripts.Transcript) {
		path := filepath.Join(t.TempDir(), "page.html")
		if err := os.WriteFile(path, []byte(shown(t, f, read)), 0o644); err != nil {
			t.Fatal(err)
		}
		tab.Do(chromedp.Navigate("file://" + filepath.ToSlash(path)))
	}
	read := open(t, "valid")
	visit(show.HTML, read)
	tab.Await("one('.outcome').textContent + ' ' + one('#sha').textContent", "unconverged "+read.Run.Checkout.Head)
	tab.Await(visible(".probe"), strconv.Itoa(len(read.Probes)))
	tab.Await(`all("a[href^='#']").every((a) => one(a.hash))`, "true")
	tab.Shot("light")

	tab.Do(chromedp.SendKeys(chromedp.CSS("#filter"), "PLAN.md porcelain"))
	tab.Await(visible(".probe"), "1")
	tab.Click(".reason.doubt .links a") // to a probe that the filter hides
	tab.Await("one(':target').open && !one(':target').hidden && one('#filter').value", "")
	tab.Await("one(':target').getBoundingClientRect().top < innerHeight", "true")
	tab.Shot("probe")

	tab.Click(".pick[value='.worktrees/docs']")
	tab.Await("[...new Set(all('.probe:not([hidden])').map((p) => p.dataset.site))]", ".worktrees/docs")
	tab.Await("all('#counts tbody tr').reduce((sum, row) => sum + Number(row.cells[1].textContent), 0)", strconv.Itoa(read.End.GitProcesses))
	tab.Shot("filtered")

	visit(show.HTML, read)
	tab.Await("getComputedStyle(document.body).backgroundColor", "rgb(246, 247, 249)")
	tab.View(390, 1500, "dark")
	tab.Await("getComputedStyle(document.body).backgroundColor", "rgb(14, 17, 22)")
	tab.Await(fits, "true")
	tab.Shot("narrow")

	for _, f := range []format{show.HTML, formats["overview html"]} {
		visit(f, tainted(t, hostile))
		tab.Await("document.images.length + ' ' + document.scripts.length + ' ' + document.body.innerText.includes('<img src=x')", "0 1 true")
		tab.Await(fits, "true")
	}
	tab.View(1200, 900, "dark")
	visit(formats["overview html"], read)
	tab.Await(visible(".run"), "2")
	tab.Shot("overview")

	w := gittest.New(t)
	w.In(w.Clone, `for n in $(seq 2 70); do git worktree add -q -b "task-$n" ".claude/worktrees/task-$n"; done
		for n in 7 21 33 48 52 64; do echo idea >".claude/worktrees/task-$n/plan.md"; done
		git worktree lock .claude/worktrees/task-40`)
	visit(show.HTML, transcripttest.Read(t, transcripttest.Record(t, gate.Options{Dir: w.Clone, Size: true})))
	tab.Await(visible(".site"), "8") // the clone, and the seven that block
	tab.Shot("seventy")
	tab.Click(".hide-safe")
	tab.Await(visible(".site"), "71")
	tab.Shot("seventy-all")

	requests, faults := tab.Seen()
	for _, address := range requests {
		if !strings.HasSuffix(address, "/page.html") && !strings.HasPrefix(address, "data:") {
			t.Errorf("the page asked for %s", address)
		}
	}
	if len(requests) == 0 || len(faults) > 0 {
		t.Errorf("%d requests, and the faults %q", len(requests), faults)
	}
}
