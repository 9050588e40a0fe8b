// @ts-check
// Every page works without this script. It adds live updates, stepping through
// a trace without reloading, and a few conveniences.
"use strict";

/** How long a replay rests on each call, in milliseconds. */
const replayPace = 1600;
/** How long a live page waits after a failed request, in milliseconds. */
const retryPause = 5000;

/** Each region as the server last sent it. One that has not changed is left alone, with whatever was opened in it. */
const served = new Map([...document.querySelectorAll("[data-region]")].map((region) => [region.id, region.outerHTML]));
/** Ends the wait for news, when the page moves to another address. */
let watching = new AbortController();
let replayTimer = 0;

/**
 * Fetches a page and puts its regions in place of this one's.
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function refresh(url, signal) {
  const response = await fetch(url, { signal });
  if (response.status === 204) return;
  if (response.status === 429 || response.status >= 500) throw new Error(response.statusText);
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const regions = [...next.querySelectorAll("[data-region]")];
  if (regions.map((region) => region.id).join() !== [...served.keys()].join()) {
    // It has become another kind of page: a finished run, a refusal, or the sign-in form.
    location.replace(location.href.split("#")[0]);
    throw new Error("The page is being replaced.");
  }
  for (const region of regions) {
    const present = document.getElementById(region.id);
    if (!present || served.get(region.id) === region.outerHTML) continue;
    served.set(region.id, region.outerHTML);
    const scrolled = present.scrollTop;
    const hadFocus = present.contains(document.activeElement);
    present.replaceWith(region);
    region.scrollTop = scrolled;
    revealCurrent(region, hadFocus);
  }
  document.dispatchEvent(new Event("assay:changed"));
}

/**
 * Scrolls a list, and never the page, until its current entry shows.
 * @param {Element} list
 * @param {boolean} focus
 */
function revealCurrent(list, focus) {
  const current = list.querySelector("[aria-current]");
  if (!(current instanceof HTMLElement)) return;
  const entry = current.getBoundingClientRect();
  const frame = list.getBoundingClientRect();
  list.scrollBy(Math.max(0, entry.right - frame.right), Math.min(0, entry.top - frame.top) + Math.max(0, entry.bottom - frame.bottom));
  if (focus) current.focus({ preventScroll: true });
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Keeps the page current for as long as it has a live region and can be seen.
 * @param {AbortSignal} signal
 */
async function watch(signal) {
  for (let live; !signal.aborted && (live = document.querySelector("[data-live]")) instanceof HTMLElement; ) {
    await sleep(Number(live.dataset.pause));
    if (document.hidden) continue;
    try {
      await refresh(live.dataset.live ?? "", signal);
      document.body.classList.remove("offline");
    } catch {
      document.body.classList.toggle("offline", !signal.aborted);
      await sleep(retryPause);
    }
  }
}

/**
 * Moves to another address of the same page, which can then be shared.
 * @param {string} url
 */
async function swap(url) {
  watching.abort();
  const { signal } = (watching = new AbortController());
  history.replaceState(null, "", url);
  try {
    await refresh(url, signal);
    void watch(signal);
  } catch {
    if (!signal.aborted) location.assign(url);
  }
}

function stopReplay() {
  clearTimeout(replayTimer);
  document.body.classList.remove("playing");
}

/** @param {string} url */
async function replayFrom(url) {
  document.body.classList.add("playing");
  await swap(url);
  const next = document.querySelector(".stepper [rel=next]");
  if (next instanceof HTMLAnchorElement && document.body.classList.contains("playing")) {
    replayTimer = setTimeout(() => replayFrom(next.href), replayPace);
  } else {
    stopReplay();
  }
}

/**
 * Selects a line of the spec that is being edited.
 * @param {number} line
 */
function selectLine(line) {
  const editor = /** @type {HTMLTextAreaElement} */ (document.getElementById("spec"));
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = isDark ? "light" : "dark"));
  document.dispatchEvent(new Event("assay:theme"));
}

/** @param {HTMLElement} button */
async function copy(button) {
  const text = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const wasPlaying = document.body.classList.contains("playing");
  stopReplay();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
  const control = target.closest("a, button");
  if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (control instanceof HTMLAnchorElement && "swap" in control.dataset) {
    event.preventDefault();
    if (!("play" in control.dataset)) void swap(control.href);
    else if (!wasPlaying) void replayFrom(control.href);
  }
  if ("copy" in control.dataset) void copy(control);
  if ("themeSwitch" in control.dataset) switchTheme();
  if (control.dataset.line) selectLine(Number(control.dataset.line));
});

document.addEventListener("keydown", (event) => {
  stopReplay();
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  if (event.ctrlKey || event.metaKey || event.altKey || /** @type {Element} */ (event.target).matches("input, textarea, select")) return;
  const step = document.querySelector({ j: ".stepper [rel=next]", k: ".stepper [rel=prev]" }[event.key] ?? ":not(*)");
  if (step instanceof HTMLElement) step.click();
});

// A form that is on its way is not sent a second time.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else if (form.method === "post") form.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

for (const region of document.querySelectorAll("nav[data-region]")) revealCurrent(region, false);
document.querySelector("[data-reveal]")?.scrollIntoView({ block: "center", inline: "center" });
// Where the source is beside its fact, only the source needed to move.
if (matchMedia("(min-width: 961px)").matches && document.querySelector("[data-reveal]")) scrollTo(0, 0);
void watch(watching.signal);
