// Shows the view that holds the place in the address, and starts everything else.
function showAddress(isFirst) {
  const { place, options } = address();
  const target = document.getElementById(place);
  const views = all(".view");
  const view = target?.closest(".view") ?? (target && document.querySelector(".view.shown")) ?? views[0];
  for (const each of views) each.classList.toggle("shown", each === view);
  all(".target").forEach((each) => each.classList.remove("target"));
  target?.classList.add("target");
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  showLists(view ?? document, options, target);
  enhanceWaterfalls(view ?? document);
  if (!view) return target ? target.scrollIntoView() : showAskedExecution();
  showMap(options);
  enhanceCharts(view);
  markNavigation(view, place);
  document.getElementById("lost").hidden = Boolean(target) || !place;
  if (history.state?.scroll !== undefined) scrollTo(0, history.state.scroll);
  else if (!target || target === view) scrollTo(0, 0);
  else target.scrollIntoView();
  if (!isFirst || (target && target !== view)) focusOn(target ?? view, { preventScroll: true });
}

// The head of a request stays in view, unless the execution that was asked for is too far below it.
function showAskedExecution() {
  const row = document.querySelector(".row.current");
  if (row && row.getBoundingClientRect().bottom > innerHeight) row.scrollIntoView({ block: "center" });
}

function markNavigation(view, place) {
  const links = all(".top nav a");
  const leadsTo = (id) => links.find((link) => link.hash === `#${id}`);
  const current = leadsTo(place) ?? leadsTo(view.dataset.under ?? view.id);
  for (const link of links) {
    if (link === current) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  if (current) current.parentElement.scrollLeft = current.offsetLeft - current.parentElement.offsetLeft - 60;
  document.title = `${view.dataset.title} · meshhub`;
}

function focusOn(element, options) {
  const focusable = element.querySelector(":scope > summary") ?? element;
  if (focusable.tabIndex < 0) focusable.tabIndex = -1;
  focusable.focus(options);
}

// A tree or a cause that the reader opens becomes the address, ready to be shared.
function followFold(summary) {
  const fold = summary.parentElement;
  if (!fold.open) setAddress({}, { place: fold.id, isStep: false });
  else if (address().place === fold.id) setAddress({}, { place: fold.closest("section[id], .view")?.id ?? "", isStep: false });
}

function followViews() {
  let timer;
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(keepScroll, 120);
  });
  addEventListener("beforeunload", keepScroll);
  document.addEventListener("click", (event) => event.target.closest("a") && keepScroll());
}

function enhanceTheme(button) {
  const root = document.documentElement;
  // Storage is refused in a sandboxed frame, where the choice then lasts for this page alone.
  const stored = (use) => {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  };
  root.dataset.theme = stored((storage) => storage.getItem("meshhub-theme")) ?? "";
  button.hidden = false;
  button.addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    stored((storage) => storage.setItem("meshhub-theme", root.dataset.theme));
  });
}

// A served page asks whether its files have grown, until they have. It never changes under the reader by itself.
const ASK_EVERY_MS = 10_000;

function watchArrivals(notice) {
  const { ask, lines, noun } = notice.dataset;
  notice.querySelector("a").addEventListener("click", (event) => {
    event.preventDefault();
    location.reload();
  });
  const look = async () => {
    const answer = document.hidden ? null : await fetch(ask).catch(() => null);
    const more = answer?.ok ? (await answer.json()).lines - Number(lines) : 0;
    if (!more) return document.hidden || answer ? setTimeout(look, ASK_EVERY_MS) : undefined;  // else the server has stopped
    const arrived = more === 1 ? `1 new ${noun} has arrived` : `${more.toLocaleString("en")} new ${noun}s have arrived`;
    notice.firstChild.textContent = more > 0 ? arrived : "The inputs have changed";
    notice.hidden = false;
  };
  setTimeout(look, ASK_EVERY_MS);
}

addEventListener("DOMContentLoaded", () => {
  all("#arrivals").forEach(watchArrivals);
  all("#map").forEach(enhanceMap);
  all("#theme").forEach(enhanceTheme);
  if (document.querySelector(".view")) followViews();
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    focusOn(document.querySelector(".view.shown") ?? document.querySelector("main"));
  });
  document.addEventListener("click", (event) => {
    const summary = event.target.closest("details[id]:not(.notice) > summary");
    if (summary && !event.target.closest("a")) followFold(summary);
  });
  document.addEventListener("toggle", (event) => enhanceWaterfalls(event.target), true);
  addEventListener("hashchange", () => showAddress(false));
  showAddress(true);
});

// Back must show the search that its results came from, and not what was typed before leaving.
addEventListener("pageshow", (event) => event.persisted && document.querySelector("form.search")?.reset());
