// The page of a pull request: the later parts of a long discussion, and going from match to match.

const unreadParts = () => [...document.querySelectorAll(".unread")];
const matches = () => [...document.querySelectorAll(".pull mark")];

// Fetches the parts one by one. The part that the address points into goes first.
export async function loadDiscussion() {
  const targeted = () => document.querySelector(".unread:has(:target)");
  showMatchCount();
  for (let part; (part = targeted() ?? unreadParts()[0]); ) {
    const url = new URL(part.querySelector("a").href);
    url.searchParams.set("alone", "1");
    const response = await fetch(url, { redirect: "error" }).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => null));
    if (!html || !part.isConnected) return; // the links to the parts remain
    const wasTargeted = part === targeted();
    part.outerHTML = html;
    if (wasTargeted) location.replace(location.hash);
    showMatchCount();
  }
}

// Goes on from the current match if that is in view, and else from the top of the window.
export function stepToMatch(step) {
  const marks = matches();
  if (!marks.length) return false;
  const top = (mark) => mark.getBoundingClientRect().top;
  const current = document.querySelector("mark.current");
  let at = marks.indexOf(current) + step;
  if (!current || top(current) < 0 || top(current) > innerHeight) {
    const below = marks.findIndex((mark) => top(mark) >= 0);
    at = (below < 0 ? marks.length : below) + Math.min(step, 0);
  }
  const next = marks.at(at % marks.length);
  current?.classList.remove("current");
  next.classList.add("current");
  for (let fold = next; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  next.scrollIntoView({ block: "center" });
  showMatchCount();
  return true;
}

function showMatchCount() {
  const stepper = document.querySelector(".stepper");
  if (!stepper) return;
  const marks = matches();
  const at = marks.findIndex((mark) => mark.matches(".current")) + 1;
  const count = `${marks.length.toLocaleString("en")} ${marks.length === 1 ? "match" : "matches"}`;
  stepper.hidden = !marks.length;
  stepper.querySelector("output").value = at ? `${at.toLocaleString("en")} of ${count}` : count;
}

document.addEventListener("click", ({ target }) => {
  const step = target.closest(".stepper button")?.dataset.step;
  if (step) stepToMatch(Number(step));
});
