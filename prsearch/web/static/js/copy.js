// A button with data-copies copies the text field of that id.

const SHOWN_MS = 2000;

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copies]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copies);
  const label = (button.dataset.label ??= button.textContent);
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Browsers keep the clipboard from a page that is served without TLS.
    field.closest("details").open = true;
    field.focus();
    field.select();
    if (!document.execCommand("copy")) outcome = "Selected for copying";
  }
  button.textContent = document.getElementById("status").textContent = outcome;
  setTimeout(() => (button.textContent = label), SHOWN_MS);
});
