// Package browsertest drives pages in headless Chromium, for tests.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// ShotsVariable names a directory for screenshots. Without it none is taken.
const ShotsVariable = "CONVERGE_GATE_TEST_SHOTS"

// A Tab is one open page. A step that fails ends the test.
type Tab struct {
	t   *testing.T
	ctx context.Context

	mu               sync.Mutex
	requests, faults []string
}

// Start opens an empty tab, or skips the test if Chromium is not on PATH.
func Start(t *testing.T) *Tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(gittest.Need(t, "chromium")), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	tab := &Tab{t: t, ctx: ctx}
	tab.Do(chromedp.Navigate("about:blank"))
	if err := chromedp.Listen(ctx, tab.note); err != nil {
		t.Fatal(err)
	}
	tab.View(1200, 900, "light")
	return tab
}

func (tab *Tab) note(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		tab.requests = append(tab.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		tab.faults = append(tab.faults, fmt.Sprintf("%s: %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			tab.faults = append(tab.faults, e.Entry.Text)
		}
	}
}

// Seen returns the addresses requested so far, and the script and policy errors.
func (tab *Tab) Seen() (requests, faults []string) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.requests), slices.Clone(tab.faults)
}

// Do runs actions in the tab.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	if err := chromedp.Do(tab.ctx, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// View sets the size of the window, and the colour scheme: light or dark.
func (tab *Tab) View(width, height int64, scheme string) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height))
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, media); err != nil {
		tab.t.Fatal(err)
	}
}

// Text returns the value of a JavaScript expression, as a string.
func (tab *Tab) Text(expression string) string {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Click clicks the first element that the CSS selector finds, once it is visible.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Back leaves a page for the one before it, and waits for that to load.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.Do(chromedp.NavigateBack())
}

// Await waits until a JavaScript expression has the value.
func (tab *Tab) Await(expression, want string) {
	tab.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); tab.Text(expression) != want; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			tab.t.Fatalf("%s is %q, want %q", expression, tab.Text(expression), want)
		}
	}
}

// Shot saves what the window shows as name.png, if screenshots were asked for.
func (tab *Tab) Shot(name string) {
	tab.t.Helper()
	if dir := os.Getenv(ShotsVariable); dir != "" {
		png, err := chromedp.Run(tab.ctx, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name+".png"), png, 0o644)
		}
		if err != nil {
			tab.t.Fatal(err)
		}
	}
}
