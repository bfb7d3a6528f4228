// The header, which also says when the studio cannot work, and two small notes.

import { api } from "./api.js";
import { button, el, fill, notices, problem } from "./dom.js";
import { Widget } from "./widget.js";

const WORKER_DOWN = "The speech worker is down. Jobs are kept, and go on when it is back.";

customElements.define("vb-header", class extends Widget {
  misses = 0;
  toast = el(".toast");

  start() {
    const title = el("", el("h1", "voicebooth"), el("p.quiet", "Cloned voices, dialogues, 646 languages"));
    this.show(el(".stack", el("header", el("img", { src: "/studio/icon.svg", alt: "" }), title), this.alerts), this.toast);
  }

  // In view wherever the page is scrolled to. No message clears it.
  announce(message) {
    fill(this.toast, message && problem(message, button("Close", () => this.announce())));
  }

  appeared() {
    this.poll(async () => {
      const trouble = await api("health").then((health) => !health.worker.alive && WORKER_DOWN, (error) => error.message);
      this.misses = trouble ? this.misses + 1 : 0; // one miss may be a restart
      if (this.misses === 0 || this.alerts.textContent !== trouble) fill(this.alerts, this.misses > 1 && problem(trouble));
      return trouble ? 1500 : 4000;
    });
  }
});

customElements.define("vb-problem", class extends Widget {
  receive(outcome) {
    this.show(outcome.problem && problem(outcome.problem));
    this.toggleAttribute("data-empty", !outcome.problem);
  }

  start() {
    this.receive({});
  }
});

customElements.define("vb-microphone-note", class extends Widget {
  start() {
    const reason = "Recording is unavailable, because browsers allow the microphone only over HTTPS. " +
      "Record with your device's voice memo app and choose Upload instead.";
    this.toggleAttribute("data-empty", isSecureContext);
    this.show(!isSecureContext && el(".padded", notices([reason])));
  }
});
