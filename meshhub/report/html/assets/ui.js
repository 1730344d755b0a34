// Back must show the search that its results came from, and not what was typed before leaving.
addEventListener("pageshow", (event) => event.persisted && document.querySelector("form.search")?.reset());
