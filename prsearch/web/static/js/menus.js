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
