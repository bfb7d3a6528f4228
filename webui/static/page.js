// Loads every element, and gives Gradio's handlers their entry points.

import "./compare.js";
import "./frame.js";
import "./handlers.js";
import "./heard.js";
import "./history.js";
import "./models.js";
import "./result.js";
import "./script.js";
import "./settings.js";
import "./text.js";
import "./voices.js";
import { unlockSound } from "./live.js";
import { find } from "./widget.js";

export { bind, tell } from "./widget.js";

const MOST_BYTES = 200 * 2 ** 20;

// Gradio would only cover its box with the word "Error".
for (const type of ["change", "drop"]) {
  document.addEventListener(type, (event) => {
    const files = [...((event.dataTransfer ?? event.target).files ?? [])];
    if (!event.target.closest(".upload") || files.every((file) => file.size <= MOST_BYTES)) return;
    event.stopPropagation();
    event.preventDefault();
    const problem = "This recording is too large: the limit is 200 MB. Choose a shorter part, or save it as M4A or MP3.";
    event.target.closest('[role="tabpanel"]').querySelector("vb-heard, vb-voices").receive({ problem });
    if (type === "change") event.target.value = "";
  }, true);
}

export const heardWords = (id, typed) => find(id).words(typed);

document.addEventListener("click", (event) => event.target.closest?.(".generate, .examples button") && unlockSound(), true);

// Else what is typed into a searchable list is added to the name already there.
for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => target.matches?.("input[aria-controls]:not([readonly])") && target.select());
}
