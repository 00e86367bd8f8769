// Every page works without these scripts. They make it quicker to use.

import { offerCompletions } from "./completion.js";
import { loadDiscussion } from "./discussion.js";
import { closeMenusWhenLeft, listenForShortcuts } from "./keys.js";
import { searchAsYouType } from "./live.js";
import { restorePlace } from "./place.js";

function arrive(cameBack) {
  restorePlace(cameBack);
  loadDiscussion();
}

const box = document.getElementById("q");
offerCompletions(box, document.getElementById("completions"));
searchAsYouType(box, arrive);
listenForShortcuts(box);
closeMenusWhenLeft();
arrive(performance.getEntriesByType("navigation")[0]?.type === "back_forward");
addEventListener("pageshow", ({ persisted }) => persisted && arrive(true));
