// What the Compare tab and the blind page share. Nothing that the blind page loads may name a model.

import { fill } from "./dom.js";
import { Widget } from "./widget.js";

const sheet = new CSSStyleSheet();
fetch("/studio/compare.css").then(async (response) => sheet.replaceSync(await response.text()));

export class CompareWidget extends Widget {
  constructor() {
    super();
    this.shadowRoot.adoptedStyleSheets = [...this.shadowRoot.adoptedStyleSheets, sheet];
  }
}

// Draws only when `facts` have changed, so that polling stops no sound and takes no focus.
export function redraw(place, facts, draw) {
  if (place.drawn !== (place.drawn = JSON.stringify([facts]))) fill(place, draw());
}

export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
