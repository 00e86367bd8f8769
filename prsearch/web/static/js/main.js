// Every page works without these scripts. They make it quicker to use.

import { offerCompletions } from "./completion.js";
import "./copy.js";
import { closeMenusWhenLeft, listenForShortcuts } from "./keys.js";
import { searchAsYouType } from "./live.js";
import { restorePlace } from "./place.js";

const box = document.getElementById("q");
offerCompletions(box, document.getElementById("completions"));
searchAsYouType(box);
listenForShortcuts(box);
closeMenusWhenLeft();
restorePlace(performance.getEntriesByType("navigation")[0]?.type !== "navigate");
addEventListener("pageshow", ({ persisted }) => persisted && restorePlace(true));
