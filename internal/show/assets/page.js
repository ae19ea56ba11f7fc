
"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Plain http on another machine has no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => { button.textContent = "Copy"; }, 1500);
}

function filterProbes() {
  const terms = one("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const kind = one("#kind").value, site = one("#site").value, probes = all(".probe");
  let shown = 0;
  for (const probe of probes) {
    const text = terms.length ? probe.textContent.toLowerCase() : "";
    const match = (!kind || probe.classList.contains(kind)) && (!site || probe.dataset.site === site) &&
      terms.every((term) => text.includes(term));
    probe.hidden = !match;
    shown += match;
  }
  one("#shown").textContent = shown + " of " + probes.length + " probes";
  one("#none").hidden = shown > 0;
}

// A link to a probe opens it, even if the filter hides it.
function reveal(hash) {
  const probe = /^#p\d+$/.test(hash) && one(hash);
  if (!probe) return;
  if (probe.hidden) {
    for (const control of all(".filters > *")) control.value = "";
    filterProbes();
  }
  probe.open = true;
  probe.scrollIntoView();
}

// A dashboard replaces its content and keeps what the reader opened, closed and hid.
const chosen = new Map();
const keyOf = (element) => JSON.stringify([element.closest("[data-repository]")?.dataset.repository, element.dataset.key]);

async function refresh() {
  if (!document.hidden && getSelection().isCollapsed) {
    try {
      const response = await fetch(location.origin + location.pathname);
      if (!response.ok) throw new Error(response.statusText);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const element of all("details[data-key], .hide-safe", page)) {
        const choice = chosen.get(keyOf(element));
        if (choice !== undefined) element[element.matches("details") ? "open" : "checked"] = choice;
      }
      const focused = all("main :is(a, button, input, summary)").indexOf(document.activeElement);
      one("main").replaceWith(page.querySelector("main"));
      all("main :is(a, button, input, summary)")[focused]?.focus({ preventScroll: true });
      document.title = page.title;
    } catch {
      one("#stale").hidden = false;
    }
  }
  schedule();
}

function schedule() {
  const milliseconds = Number(one("main").dataset.refresh);
  if (milliseconds) setTimeout(refresh, milliseconds);
}

addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details?.dataset.key) chosen.set(keyOf(details), !details.open);
  if (target.matches(".hide-safe")) chosen.set(keyOf(target), target.checked);
  if (target.matches(".copy")) copy(target);
  if (target.matches("a[href^='#p']")) reveal(target.hash);
  if (target.matches(".pick")) {
    one("#site").value = one("#site").value === target.value ? "" : target.value;
    filterProbes();
  }
});
addEventListener("hashchange", () => reveal(location.hash));
one(".filters")?.addEventListener("input", filterProbes);
reveal(location.hash);
schedule();
