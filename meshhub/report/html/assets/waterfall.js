// Lets a reader fold a branch of a waterfall, find rows by their words, open a row, and zoom in on its time.
const FIND_FROM = 30;
const waterfalls = new WeakMap();

// A page holds many, so each is prepared only once it can be seen.
function enhanceWaterfalls(within) {
  for (const element of all(".fall", within)) {
    if (!waterfalls.has(element) && !element.closest("details:not([open])")) waterfalls.set(element, new Waterfall(element));
  }
}

class Waterfall {
  constructor(element) {
    this.element = element;
    this.rows = all(".row[data-level]", element);
    this.levels = this.rows.map((row) => Number(row.dataset.level));
    this.addTwisties();
    this.find = make("input", { type: "search", placeholder: "Find a row" });
    this.find.setAttribute("aria-label", "Find a row");
    this.count = make("output");
    this.whole = make("button", { type: "button", textContent: "Show the whole time", hidden: true });
    this.tools = make("div", { className: "tools", hidden: this.rows.length < FIND_FROM });
    this.tools.append(this.find, this.count, this.whole);
    element.querySelector(".head").before(this.tools);
    this.find.addEventListener("input", () => this.show());
    this.whole.addEventListener("click", () => this.zoomTo(null));
    element.addEventListener("click", (event) => this.onClick(event));
  }

  // A row that has only plumbing below it has nothing to fold until that is shown.
  addTwisties() {
    const ends = [];  // the rows that close a branch at each level, as seen from the last row upwards
    let nextInView = Infinity;
    for (let number = this.rows.length - 1; number >= 0; number--) {
      const row = this.rows[number];
      while (ends.length && this.levels[ends.at(-1)] > this.levels[number]) ends.pop();
      const end = ends.at(-1) ?? this.rows.length;
      const className = nextInView < end ? "twisty" : "twisty of-plumbing";
      if (end > number + 1) row.firstChild.prepend(make("button", { type: "button", className, ariaLabel: "Rows below", ariaExpanded: "true" }));
      if (!row.classList.contains("plumbing")) nextInView = number;
      ends.push(number);
    }
  }

  onClick(event) {
    const { target } = event;
    const row = target.closest(".row[data-level]");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (target.matches(".twisty")) {
      target.ariaExpanded = String(row.classList.contains("folded"));
      row.classList.toggle("folded");
      this.show();
    } else if (target.matches(".zoom")) this.zoomTo(row === this.zoomed ? null : row);
    else if (!target.closest(".opened, a:not(.opens)") && getSelection().isCollapsed) {
      event.preventDefault();
      this.toggle(row);
    }
  }

  // While words are typed, every row that has them is shown, whatever is folded.
  show() {
    const words = wordsOf(this.find.value);
    let [foldedLevel, found] = [Infinity, 0];
    this.rows.forEach((row, number) => {
      if (this.levels[number] <= foldedLevel) foldedLevel = row.classList.contains("folded") ? this.levels[number] : Infinity;
      const text = words.length ? `${row.className} ${row.firstChild.title} ${textOf(row)}`.toLowerCase() : "";
      const isFound = words.length > 0 && words.every((word) => text.includes(word));
      row.classList.toggle("found", isFound);
      row.hidden = words.length ? !isFound : this.levels[number] > foldedLevel;
      found += isFound;
    });
    // The browser keeps room for a batch that it has not laid out yet, even if none of its rows is shown.
    for (const batch of all(".batch", this.element)) batch.hidden = !batch.querySelector(".row:not([hidden])");
    this.count.value = words.length ? `${found} of ${this.rows.length} match` : "";
  }

  // The static page holds a row's attributes, if any. The server reads a row from its file when it is opened.
  async toggle(row) {
    const link = row.querySelector(".opens");
    let panel = row.querySelector(":scope > .opened");
    if (!link) return panel?.toggleAttribute("open");
    link.ariaExpanded = String(row.classList.toggle("is-open"));
    if (panel) return panel.remove();
    row.append((panel = make("div", { className: "opened", textContent: "Reading…" })));
    try {
      const page = new DOMParser().parseFromString(await (await fetch(`${link.href}&bare=1`)).text(), "text/html");
      panel.replaceChildren(page.querySelector(".about-row") ?? page.body.textContent);
    } catch {
      panel.textContent = "The server does not answer. It may have been stopped.";
    }
    const zoom = make("button", { type: "button", className: "button zoom", textContent: "Zoom to its time" });
    if (row.querySelector("rect")) panel.querySelector(".actions")?.append(zoom);
  }

  zoomTo(row) {
    const [from, width] = ["x", "width"].map((name) => parseFloat(row?.querySelector("rect").getAttribute(name)) / 100);
    this.element.classList.toggle("zoomed-in", Boolean(row));
    this.element.style.setProperty("--from", row ? from : 0);
    this.element.style.setProperty("--zoom", row ? Math.min(1 / width, 5000) : 1);
    this.zoomed = row;
    for (const button of all(".zoom", this.element)) button.ariaPressed = String(Boolean(row?.contains(button)));
    this.whole.hidden = !row;
    this.tools.hidden = !row && this.rows.length < FIND_FROM;
  }
}
