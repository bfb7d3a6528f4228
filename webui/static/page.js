// Loads every element, and gives Gradio's handlers their entry points.

import "./compare.js";
import "./frame.js";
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

export const heardWords = (id, typed) => find(id).words(typed);

document.addEventListener("click", (event) => event.target.closest?.(".generate, .examples button") && unlockSound(), true);

// Else what is typed into a searchable list is added to the name already there.
for (const type of ["focusin", "click"]) {
  document.addEventListener(type, ({ target }) => target.matches?.("input[aria-controls]:not([readonly])") && target.select());
}
