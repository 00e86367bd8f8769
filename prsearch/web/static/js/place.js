// Keeps the reader's place from page to page: the result that they opened, and the open filters.

const here = () => location.pathname + location.search;

function remember(name, value) {
  sessionStorage.setItem(name, JSON.stringify(value));
}

function recall(name) {
  return JSON.parse(sessionStorage.getItem(name));
}

// `cameBack` says that the browser's Back or Forward led to this page.
export function restorePlace(cameBack) {
  const filters = document.querySelector(".facets-switch");
  if (filters && recall("filtering")) filters.open = true;
  remember("filtering", false);

  const opened = recall("opened");
  const backLinks = document.querySelectorAll(".back");
  // A query's results are also the way back from the related pull requests that were opened next.
  const isFromThere = opened?.query === location.search && (opened.query || opened.pull === location.pathname);
  if (backLinks.length && isFromThere) {
    for (const link of backLinks) {
      link.href = opened.results;
      link.hidden = false;
    }
  } else if (opened?.results === here() && (cameBack || opened.returning)) {
    const title = [...document.querySelectorAll(".hit-title")].find((a) => a.pathname === opened.pull);
    title?.focus({ preventScroll: true });
    if (title) scrollBy(0, title.getBoundingClientRect().top - opened.top);
    remember("opened", { ...opened, returning: false });
  }
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  const title = link?.closest(".hit")?.querySelector(".hit-title");
  if (title && title.pathname === link.pathname) {
    const { top } = title.getBoundingClientRect();
    remember("opened", { results: here(), pull: title.pathname, query: title.search, top });
  }
  if (link?.matches(".back")) remember("opened", { ...recall("opened"), returning: true });
  if (link?.closest(".facets")) remember("filtering", document.querySelector(".facets-switch").open);
});
