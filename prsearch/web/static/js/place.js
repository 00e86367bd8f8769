// Keeps the reader's place from page to page: the open filters, the result that they opened, and
// the comment that they were reading.

import { loadDiscussion, readingPlace } from "./discussion.js";

const here = () => location.pathname + location.search;

function remember(name, value) {
  sessionStorage.setItem(name, JSON.stringify(value));
}

function recall(name) {
  return JSON.parse(sessionStorage.getItem(name));
}

// Goes to the first filter, or to the first under a heading. False if the page has none.
export function focusFilters(heading) {
  const groups = [...document.querySelectorAll(".facets section")];
  const group = groups.find((each) => each.firstElementChild.textContent === heading) ?? groups[0];
  if (!group) return false;
  document.querySelector(".facets-switch").open = true;
  group.querySelector("a").focus();
  return true;
}

// `cameBack` says that Back, Forward or a reload led to this page.
export function restorePlace(cameBack) {
  // The browser cannot find the place itself, since most of a long discussion is not there yet.
  loadDiscussion(cameBack ? recall(`reading ${here()}`) : null);

  const filters = document.querySelector(".facets-switch");
  const filtering = recall("filtering");
  if (filters && filtering?.open) filters.open = true;
  if (filtering?.byKeyboard) focusFilters(filtering.heading);
  remember("filtering", null);

  const opened = recall("opened");
  const backLinks = document.querySelectorAll(".back");
  // A query's results are also the way back from the related pull requests that were opened next.
  const isFromThere = opened?.query === location.search && (opened.query || opened.href === location.href.split("#")[0]);
  if (backLinks.length && isFromThere) {
    for (const link of backLinks) {
      link.href = opened.results;
      link.hidden = false;
    }
  } else if (opened?.results === here() && (cameBack || opened.returning)) {
    const title = [...document.querySelectorAll(".hit-title")].find((a) => a.href === opened.href);
    title?.focus({ preventScroll: true });
    if (title) scrollBy(0, title.getBoundingClientRect().top - opened.top);
    remember("opened", { ...opened, returning: false });
  }
}

// Typing replaces the page with results.
for (const leaving of ["pagehide", "input"]) {
  addEventListener(leaving, () => {
    if (document.querySelector(".conversation")) remember(`reading ${here()}`, readingPlace());
  });
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  const link = target.closest("a");
  const title = link?.closest(".hit")?.querySelector(".hit-title");
  if (title && title.pathname === link.pathname) {
    const { top } = title.getBoundingClientRect();
    remember("opened", { results: here(), href: title.href, query: title.search, top });
  }
  if (link?.matches(".back")) remember("opened", { ...recall("opened"), returning: true });
  if (link?.closest(".facets")) {
    const { open } = document.querySelector(".facets-switch");
    const heading = link.closest("section").firstElementChild.textContent;
    remember("filtering", { open, heading, byKeyboard: clicks === 0 });
  }
});
