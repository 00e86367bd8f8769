// Every page works without these scripts. They make it quicker to use.

import { offerCompletions } from "./completion.js";
import { listenForShortcuts } from "./keys.js";
import { searchAsYouType } from "./live.js";
import { closeMenusWhenLeft } from "./menus.js";

const box = document.getElementById("q");
if (box) {
  offerCompletions(box, document.getElementById("completions"));
  searchAsYouType(box);
  listenForShortcuts(box);
}
closeMenusWhenLeft();
