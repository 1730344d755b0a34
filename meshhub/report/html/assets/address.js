// Everything reads without the script, as one long document. With it, the page shows one view at a time.
// What is shown follows from the address alone, which is #place?option=value.
"use strict";

document.documentElement.classList.add("scripted");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// The words that were typed into a filter. A `traceparent` header stands for its trace's id.
function wordsOf(typed) {
  const text = typed.toLowerCase().replace(/(?:traceparent:?\s*)?\b[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}\b/g, "$1");
  return text.split(/\s+/).filter(Boolean);
}

// An element's text, whatever the screen has room for, with a space wherever two elements meet.
function textOf(element) {
  const [walker, texts] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  return texts.join(" ");
}

function address() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { place, options: new URLSearchParams(query) };
}

// An empty value removes its option. A change that is a step adds a history entry, so that Back undoes it.
function setAddress(changes, { place = address().place, isStep = true } = {}) {
  const { options } = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value) options.set(name, value);
    else options.delete(name);
  }
  const query = String(options);
  if (isStep) keepScroll();
  history[isStep ? "pushState" : "replaceState"]({ scroll: scrollY }, "", `#${place}${query && "?"}${query}`);
}

function keepScroll() {
  history.replaceState({ ...history.state, scroll: scrollY }, "");
}

// An element in each view says where its options belong, so that a reload comes back to it.
function placeOf(element) {
  const here = document.getElementById(address().place);
  const section = element.closest("section[id], .view");
  return !section || section.contains(here) ? address().place : section.id;
}
