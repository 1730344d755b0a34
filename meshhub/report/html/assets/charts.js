// Reads a day's figure out of a chart, by pointer or by arrow keys. Charts side by side show the same day.
function enhanceCharts(view) {
  for (const chart of all(".chart[data-values]:not([tabindex])", view)) {
    const plot = chart.querySelector(".plot");
    const slots = chart.dataset.values.split("|").length;
    const group = all(".chart[data-values]", chart.closest(".charts") ?? chart.parentElement);
    let slot = null;
    const show = (wanted) => {
      slot = wanted === null ? null : Math.max(0, Math.min(slots - 1, wanted));
      for (const each of group) readOut(each, slot);
    };
    chart.tabIndex = 0;
    plot.append(make("i", { className: "cursor", hidden: true }));
    const point = (event) => {
      const { left, width } = plot.getBoundingClientRect();
      show(Math.floor(((event.clientX - left) / width) * slots));
    };
    for (const event of ["pointermove", "pointerdown", "click"]) plot.addEventListener(event, point);
    // A touch fires the leave event as soon as the finger lifts, but its reading must stay.
    plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show(null));
    chart.addEventListener("blur", () => show(null));
    chart.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey) return;
      event.preventDefault();
      show(slot === null ? slots - 1 : slot + step);
    });
  }
}

function readOut(chart, slot) {
  const values = chart.dataset.values.split("|");
  const days = document.querySelector("[data-days]").dataset.days.split("|");
  const cursor = chart.querySelector(".cursor");
  chart.querySelector("output").value = slot === null ? "" : `${days[slot]}: ${values[slot] || "none"}`;
  cursor.hidden = slot === null;
  Object.assign(cursor.style, { left: `${(slot / values.length) * 100}%`, width: `${100 / values.length}%` });
}
