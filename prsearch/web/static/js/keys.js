// "/" goes to the search box. Arrows, j and k move through the results.

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export function listenForShortcuts(box) {
  function move(step) {
    const titles = [...document.querySelectorAll(".hit-title")];
    const current = document.activeElement.closest(".hit")?.querySelector(".hit-title");
    const at = titles.indexOf(current);
    const next = at === 0 && step < 0 ? box : titles[at + step];
    next?.focus();
    next?.closest(".hit")?.scrollIntoView({ block: "nearest" });
    return Boolean(next);
  }

  function handle(key) {
    if (document.activeElement === box) {
      if (key === "ArrowDown") return move(1);
      if (key === "Escape") box.blur();
      return key === "Escape" || (key === "/" && !box.value); // typed out of habit
    }
    if (key === "/") {
      box.focus();
      box.setSelectionRange(box.value.length, box.value.length);
      return true;
    }
    return key in STEPS && move(STEPS[key]);
  }

  document.addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || event.defaultPrevented || event.isComposing) return;
    if (handle(event.key)) event.preventDefault();
  });
}
