// Filters, sorts and shortens each list. Its options in the address are NAME.q, NAME.of, NAME.sort and NAME.all.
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
    Object.assign(this, { element, name, texts: new Map(), holder: element.querySelector("[data-items]") });
    this.items = [...this.holder.children];
    this.limit = this.items.length > Number(element.dataset.list) + 2 ? Number(element.dataset.list) : Infinity;
    this.filter = make("input", { type: "search", placeholder: "Filter" });
    this.filter.setAttribute("aria-label", "Filter this list");
    this.count = make("output");
    this.tools = make("div", { className: "tools" });
    this.scope = make("button", { type: "button", title: "List them all" });
    this.tools.append(this.filter, this.scope, this.count);
    this.scope.addEventListener("click", () => this.set("of", "", true));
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
    const [query, of, sort, isWhole] = ["q", "of", "sort", "all"].map((each) => options.get(`${this.name}.${each}`) ?? "");
    const matching = this.matching(query, of);
    const items = this.sorted(sort);
    let found = 0;
    for (const item of items) {
      item.hidden = !matching.has(item);
      const isWanted = isWhole || item.contains(target ?? null);
      item.classList.toggle("beyond", !item.hidden && ++found > this.limit && !isWanted);
    }
    if (items.some((item, place) => item !== this.holder.children[place])) this.holder.replaceChildren(...items);
    if (this.filter.value !== query) this.filter.value = query;
    this.scope.hidden = !of;
    this.scope.textContent = `Only ${document.getElementById(of)?.dataset.title ?? of} ×`;
    this.tools.hidden = !query && !of && (items.length < FILTER_FROM || "unfiltered" in this.element.dataset);
    this.count.value = query || of ? `${found} of ${items.length} match` : `${items.length} in all`;
    this.expand.hidden = found <= this.limit;
    this.expand.textContent = isWhole ? "Show fewer" : `Show all ${found}`;
    this.expand.setAttribute("aria-expanded", Boolean(isWhole));
  }

  // `of` is an application's anchor, or a word such as "broken". An item lists those that it belongs to in data-of,
  // where an application goes by its number.
  matching(query, of) {
    const [words, owner] = [wordsOf(query), document.getElementById(of)?.dataset.number ?? of];
    const owned = of ? this.items.filter((item) => item.dataset.of?.split(" ").includes(owner)) : this.items;
    return new Set(owned.filter((item) => words.every((word) => this.wordsIn(item).includes(word))));
  }

  // A folded request is found by its line, and by the application and the id of each of its executions.
  wordsIn(item) {
    if (!this.texts.has(item)) {
      const executions = all(".execution > .who, .stub > .who", item).map((each) => `${each.title} ${(each.querySelector("b") ?? each).textContent}`);
      this.texts.set(item, [textOf(item.querySelector(":scope > summary") ?? item), ...executions].join(" ").toLowerCase());
    }
    return this.texts.get(item);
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
