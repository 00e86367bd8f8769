// "/" goes to the search box, and f to the filters. Arrows, j and k move through the results, and
// n and p through the matches in a pull request. Escape closes a menu.

import { stepToMatch } from "./discussion.js";
import { focusFilters } from "./place.js";

const MATCH_STEPS = { n: 1, p: -1 };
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
    if (document.activeElement.matches("input, select, textarea")) return false;
    if (key === "/") {
      box.focus();
      box.setSelectionRange(box.value.length, box.value.length);
      return true;
    }
    if (key === "f") return focusFilters();
    if (key in MATCH_STEPS) return stepToMatch(MATCH_STEPS[key]);
    return key in STEPS && move(STEPS[key]);
  }

  document.addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || event.defaultPrevented || event.isComposing) return;
    if (handle(event.key)) event.preventDefault();
  });
}

// A menu is a <details>, which by itself stays open until its own button is clicked.
export function closeMenusWhenLeft() {
  const openMenus = () => document.querySelectorAll(".menu[open]");

  document.addEventListener("click", ({ target }) => {
    for (const menu of openMenus()) {
      if (!menu.contains(target) || target.closest("a")) menu.open = false;
    }
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  });
}
