// Filters, sorts and shortens each list. Its options in the address are NAME.q, NAME.sort and NAME.all.
const FILTER_FROM = 8;
const lists = new WeakMap();

function showLists(view, options, target) {
  all("[data-list]", view).forEach((element, number) => {
    if (!lists.has(element)) lists.set(element, new List(element, element.dataset.name || `list${number}`));
    lists.get(element).show(options, target);
  });
}

class List {
  constructor(element, name) {
    Object.assign(this, { element, name, holder: element.querySelector("[data-items]") });
    this.items = [...this.holder.children];
    this.limit = this.items.length > Number(element.dataset.list) + 2 ? Number(element.dataset.list) : Infinity;
    this.filter = make("input", { type: "search", placeholder: "Filter" });
    this.filter.setAttribute("aria-label", "Filter this list");
    this.count = make("output");
    this.tools = make("div", { className: "tools" });
    this.tools.append(this.filter, this.count);
    this.expand = make("button", { type: "button", className: "expand" });
    element.prepend(this.tools);
    (this.holder.closest(".scroll") ?? this.holder).after(this.expand);
    this.filter.addEventListener("input", () => this.set("q", this.filter.value, false));
    this.expand.addEventListener("click", () => this.toggleRest());
    this.headers = all(":scope > [data-columns] > *, thead [data-columns] > *", element);
    this.headers.forEach((header, column) => this.addSorting(header, column));
    this.holder.closest("table")?.classList.add("titled");
  }

  set(option, value, isStep) {
    setAddress({ [`${this.name}.${option}`]: value }, { place: placeOf(this.element), isStep });
    this.show(address().options);
  }

  show(options, target) {
    const [query, sort, isWhole] = ["q", "sort", "all"].map((each) => options.get(`${this.name}.${each}`) ?? "");
    const matching = this.matching(query);
    const items = this.sorted(sort);
    let found = 0;
    for (const item of items) {
      item.hidden = !matching.has(item);
      const isWanted = isWhole || item.contains(target ?? null);
      item.classList.toggle("beyond", !item.hidden && ++found > this.limit && !isWanted);
    }
    if (items.some((item, place) => item !== this.holder.children[place])) this.holder.replaceChildren(...items);
    if (this.filter.value !== query) this.filter.value = query;
    this.tools.hidden = !query && (items.length < FILTER_FROM || "unfiltered" in this.element.dataset);
    this.count.value = query ? `${found} of ${items.length} match` : `${items.length} in all`;
    this.expand.hidden = found <= this.limit;
    this.expand.textContent = isWhole ? "Show fewer" : `Show all ${found}`;
    this.expand.setAttribute("aria-expanded", Boolean(isWhole));
  }

  // Only what a reader can see counts, and the browser knows that only of rows that it lays out.
  matching(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length) return new Set(this.items);
    for (const item of this.items) {
      item.hidden = false;
      item.classList.remove("beyond");
    }
    const matches = (text) => words.every((word) => text.includes(word));
    return new Set(this.items.filter((item) => matches(item.innerText.toLowerCase())));
  }

  toggleRest() {
    const next = this.holder.querySelector(":scope > .beyond");
    this.set("all", this.expand.getAttribute("aria-expanded") === "true" ? "" : "1", false);
    if (next) focusOn(next);
    else this.expand.scrollIntoView({ block: "nearest" });
  }

  addSorting(header, column) {
    const title = header.textContent;
    if (header.tagName === "TH") for (const item of this.items) item.children[column].dataset.title = title;
    if (!title || "unsorted" in header.dataset) return;
    header.dataset.key = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    header.replaceChildren(make("button", { type: "button", textContent: title }));
    header.firstChild.addEventListener("click", () => {
      const { sort, key } = header.dataset;
      const isDescending = sort ? sort === "ascending" : header.classList.contains("num");
      this.set("sort", isDescending ? `-${key}` : key, true);
    });
  }

  // What has no value goes last, whichever way the column is sorted.
  sorted(sort) {
    const column = this.headers.findIndex((header) => header.dataset.key === sort.replace(/^-/, ""));
    const order = sort.startsWith("-") ? "descending" : "ascending";
    this.headers.forEach((header, number) => {
      for (const name of header.tagName === "TH" ? ["data-sort", "aria-sort"] : ["data-sort"]) {
        if (number === column) header.setAttribute(name, order);
        else header.removeAttribute(name);
      }
    });
    if (column < 0) return this.items;
    const keyed = this.items.map((item) => {
      const cell = (item.querySelector(":scope > summary") ?? item).children[column];
      return { item, key: cell.dataset.v ?? cell.textContent.trim() };
    });
    const known = keyed.filter(({ key }) => key !== "");
    const isNumeric = known.every(({ key }) => !Number.isNaN(Number(key)));
    const compare = isNumeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    known.sort((a, b) => (order === "descending" ? -1 : 1) * compare(a.key, b.key));
    return [...known, ...keyed.filter(({ key }) => key === "")].map(({ item }) => item);
  }
}
