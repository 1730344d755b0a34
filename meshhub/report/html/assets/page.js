// Everything reads without this script. It adds sorting, filtering, the map's focus and the theme switch.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const FILTER_FROM = 6;
const reveals = new Map();

function enhanceList(list) {
  const holder = list.querySelector("[data-items]");
  const items = [...holder.children];
  const limit = items.length > Number(list.dataset.list) + 2 ? Number(list.dataset.list) : Infinity;
  const filter = make("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter this list" });
  const count = make("output");
  const expand = make("button", { type: "button", className: "expand" });
  let isExpanded = false;

  function update() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let found = 0;
    for (const item of holder.children) {
      const text = words.length ? item.textContent.toLowerCase() : "";
      item.hidden = !words.every((word) => text.includes(word));
      item.classList.toggle("beyond", !item.hidden && ++found > limit && !isExpanded);
    }
    count.value = words.length ? `${found} of ${items.length} match` : `${items.length} in all`;
    expand.hidden = found <= limit;
    expand.textContent = isExpanded ? "Show fewer" : `Show all ${found}`;
  }

  if (items.length >= FILTER_FROM && !("unfiltered" in list.dataset)) {
    const tools = make("div", { className: "tools" });
    tools.append(filter, count);
    list.prepend(tools);
  }
  (holder.closest(".scroll") ?? holder).after(expand);
  filter.addEventListener("input", update);
  expand.addEventListener("click", () => {
    isExpanded = !isExpanded;
    update();
    if (!isExpanded) expand.scrollIntoView({ block: "nearest" });
  });
  reveals.set(holder, () => {
    filter.value = "";
    isExpanded = true;
    update();
  });
  sortByColumns(all("[data-columns] > *", list), items, (sorted) => {
    for (const item of sorted) holder.append(item);
    update();
  });
  update();
}

// What has no value goes last, whichever way the column is sorted.
function sortByColumns(headers, items, show) {
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => {
    const button = make("button", { type: "button", textContent: header.textContent });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const keyed = items.map((item) => {
        const cell = (item.querySelector(":scope > summary") ?? item).children[column];
        return { item, key: cell.dataset.v ?? cell.textContent.trim() };
      });
      const hasValue = ({ key }) => key !== "";
      const known = keyed.filter(hasValue);
      const isNumeric = known.every(({ key }) => !Number.isNaN(Number(key)));
      const isDescending = header.dataset.sort ? header.dataset.sort === "ascending" : isNumeric;
      known.sort((a, b) => (isDescending ? -1 : 1) * (isNumeric ? a.key - b.key : collator.compare(a.key, b.key)));
      for (const each of headers) {
        delete each.dataset.sort;
        each.ariaSort = null;
      }
      header.dataset.sort = isDescending ? "descending" : "ascending";
      if (header.tagName === "TH") header.ariaSort = header.dataset.sort;
      show([...known, ...keyed.filter((each) => !hasValue(each))].map(({ item }) => item));
    });
  });
}

// A link must reach its evidence even where a filter, a fold or a short list hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.hidden || target.classList.contains("beyond")) reveals.get(target.parentElement)();
  if (target.tagName === "DETAILS") target.open = true;
  target.scrollIntoView();
}

function enhanceMap(map) {
  const choice = document.getElementById("focus");
  const [edges, boxes] = [all("[data-from]", map), all("[data-app]", map)];

  function focusOn(chosen) {
    const neighbours = new Set([chosen]);
    for (const edge of edges) {
      const ends = [edge.dataset.from, edge.dataset.to];
      if (edge.classList.toggle("lit", ends.includes(chosen))) ends.forEach((end) => neighbours.add(end));
    }
    for (const box of boxes) {
      box.classList.toggle("lit", neighbours.has(box.dataset.app));
      box.classList.toggle("chosen", box.dataset.app === chosen);
    }
    map.classList.toggle("focused", chosen !== "");
  }

  function choose(chosen) {
    choice.value = chosen;
    focusOn(chosen);
  }

  for (const box of boxes) {
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, () => focusOn(box.dataset.app));
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, () => focusOn(choice.value));
  }
  for (const link of all("[data-focus]")) link.addEventListener("click", () => choose(link.dataset.focus));
  choice.addEventListener("change", () => focusOn(choice.value));
  document.addEventListener("keydown", (event) => event.key === "Escape" && choose(""));
  document.getElementById("map-tools").hidden = false;
  enhanceZoom(map.parentElement, document.getElementById("zoom"));
}

// A map that is wider than the screen shows whole at first.
function enhanceZoom(frame, button) {
  button.hidden = !frame.classList.toggle("whole", frame.scrollWidth > frame.clientWidth);
  button.addEventListener("click", () => {
    button.textContent = frame.classList.toggle("whole") ? "Zoom in" : "Show all";
    frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
    frame.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "center" });
  });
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

all("[data-list]").forEach(enhanceList);
all("#map").forEach(enhanceMap);
all("#theme").forEach(enhanceTheme);
document.addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (href?.startsWith("#")) reveal(href);
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
