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
  if (opened?.pull === location.pathname) {
    for (const link of document.querySelectorAll(".back")) {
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
  if (title?.pathname && title.pathname === link.pathname) {
    remember("opened", { results: here(), pull: title.pathname, top: title.getBoundingClientRect().top });
  }
  if (link?.matches(".back")) remember("opened", { ...recall("opened"), returning: true });
  if (link?.closest(".facets")) remember("filtering", document.querySelector(".facets-switch").open);
});
