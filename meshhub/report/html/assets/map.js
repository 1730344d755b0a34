// The map's options in the address are layout and focus. Pointing at a box dims all but its neighbours.
function enhanceMap(panel) {
  const choose = (changes, isStep = true) => {
    setAddress(changes, { place: "mesh", isStep });
    showMap(address().options);
  };
  for (const button of all("[data-layout]", panel)) {
    button.addEventListener("click", () => choose({ layout: button.dataset.layout, focus: "" }));
  }
  panel.querySelector("#focus").addEventListener("change", (event) => {
    // Arrow keys change the choice at every press, and all of them together are one step for Back.
    choose({ focus: event.target.value }, !history.state?.isFromFocusList);
    history.replaceState({ ...history.state, isFromFocusList: true }, "");
  });
  const zoom = (isOn) => panel.querySelector("#fit").setAttribute("aria-pressed", panel.classList.toggle("zoomed", isOn));
  panel.querySelector("#fit").addEventListener("click", () => zoom(!panel.classList.contains("zoomed")));
  zoom(matchMedia("(max-width: 760px)").matches);  // a whole map is too small to read there
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !address().options.has("focus") || !panel.closest(".view.shown")) return;
    choose({ focus: "" });
    panel.querySelector("#focus").focus();
  });
  all(".map", panel).forEach(dimOnPointing);
  panel.querySelector(".tools").hidden = false;
}

function showMap(options) {
  const panel = document.getElementById("map");
  if (!panel) return;
  const choice = panel.querySelector("#focus");
  const focused = [...choice.options].find((each) => each.value && each.value === options.get("focus"));
  choice.value = focused?.value ?? "";
  const maps = all(".map", panel);
  const shown = focused ? null : (maps.find((map) => map.dataset.kind === options.get("layout")) ?? maps[0]);
  for (const map of maps) map.classList.toggle("shown", map === shown);
  for (const button of all("[data-layout]", panel)) {
    button.setAttribute("aria-pressed", button.dataset.layout === shown?.dataset.kind);
  }
  panel.querySelector(".focused").replaceChildren(...(focused ? [neighbourhoodOf(focused.value)] : []));
  const frame = panel.querySelector(".map-frame");
  frame.hidden = !shown;
  if (shown?.dataset.kind === "ring") frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
  panel.querySelector("#fit").hidden = !shown || shown.width.baseVal.value < frame.clientWidth * 1.1;
}

// The neighbourhood is copied from the application's own view. In the copy, clicking a neighbour focuses on it.
function neighbourhoodOf(name) {
  const copy = document.getElementById(`app.${name}`).querySelector(".hood").cloneNode(true);
  for (const link of all(".side a[href^='#app.']", copy)) link.hash = link.hash.replace("#app.", "#mesh?focus=");
  return copy;
}

function dimOnPointing(map) {
  const [arrows, boxes] = [all("[data-ends]", map), all(".box, .used", map)];
  const light = (chosen) => {
    const lit = new Set([chosen]);
    for (const arrow of arrows) {
      const ends = arrow.dataset.ends.split(" ").map(Number);
      if (arrow.classList.toggle("lit", ends.includes(chosen))) ends.forEach((end) => lit.add(end));
    }
    boxes.forEach((box, number) => box.classList.toggle("lit", lit.has(number)));
    map.classList.toggle("dimmed", chosen !== null);
  };
  boxes.forEach((box, number) => {
    for (const event of ["pointerenter", "focus"]) box.addEventListener(event, () => light(number));
    for (const event of ["pointerleave", "blur"]) box.addEventListener(event, () => light(null));
  });
}
