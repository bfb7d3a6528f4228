// What each model is for, its licence and its cost: briefly on a form, and in full on the Models tab.

import { api, patiently } from "./api.js";
import { bar, button, confirming, el, facts, fill, problem, size } from "./dom.js";
import { Widget } from "./widget.js";

function licence({ name, summary, url, credit }) {
  const link = el("a", { href: url, target: "_blank", rel: "noreferrer" }, "Read the licence");
  return [el("details.plain", el("summary", `Licence: ${name}`), el("p.quiet", summary, " ", link)), credit && el("p.quiet", credit)];
}

customElements.define("vb-model-note", class extends Widget {
  start() {
    addEventListener("job-ended", () => this.missing && this.appeared()); // it may have been downloaded
  }

  appeared() {
    if (this.model) this.hear({ model: this.model });
  }

  async hear({ model }) {
    this.model = model;
    const about = await patiently(`models/${model}`).catch(() => null);
    if (!about || this.model !== model) return;
    this.missing = !about.installed;
    const download = !about.installed && about.missing_bytes > 0 && ` The first use downloads ${size(about.missing_bytes)}.`;
    this.show(el(".note", el("p", about.purpose, download), licence(about.licence), about.refusal && problem(about.refusal)));
  }
});

customElements.define("vb-models", class extends Widget {
  cards = new Map();
  list = el(".grid.wide");

  start() {
    const hint = el("p.quiet", "Models are downloaded once to the studio's machine, and then work with no network. Piper is small and speaks at once.");
    this.show(el(".stack", hint, this.alerts, this.list));
  }

  appeared() {
    this.poll(async () => {
      const { models, may_remove: mayRemove } = await api("models");
      for (const model of models) {
        if (!this.cards.has(model.id)) this.cards.set(model.id, this.list.appendChild(el("section.card.stack", { "aria-label": model.name })));
        const card = this.cards.get(model.id);
        const { downloading, disk_bytes: onDisk, ...steady } = model;
        card.progress ??= el(".stack");
        fill(card.progress, downloading && [bar(downloading[0] / downloading[1] || 0, "Download"), el("p", `${size(downloading[0])} of ${size(downloading[1])}`)]);
        if (card.drawn !== (card.drawn = JSON.stringify([steady, downloading ? null : onDisk]))) this.draw(card, model, mayRemove);
      }
      return models.some((model) => model.downloading) ? 700 : 10000;
    });
  }

  draw(card, model, mayRemove) {
    const call = (method, path = "") => this.trying(async () => {
      await api(`models/${model.id}${path}`, method);
      this.appeared();
    });
    const state = model.downloading ? ["running", "Downloading"] : model.installed ? ["done", "Installed"] : ["queued", "Not downloaded"];
    const download = `Download${model.missing_bytes ? ` ${size(model.missing_bytes)}` : ""}`;
    fill(card,
      el(".row.spread", el("h2", model.name), el(`span.badge.${state[0]}`, state[1])),
      el("p", model.purpose),
      facts([
        ["Download", model.download_bytes && size(model.download_bytes)],
        ["Memory needed", model.memory_bytes && `${size(model.memory_bytes)}${model.precision ? ` (${model.precision})` : ""}`],
        ["On disk", model.disk_bytes ? size(model.disk_bytes) : "Nothing"],
      ]),
      el(".note", licence(model.licence)),
      (model.refusal || model.error) && problem(model.refusal || model.error),
      card.progress,
      el(".row.foot",
        model.downloading && button("Cancel download", call("DELETE", "/download"), ".danger"),
        !model.installed && !model.downloading && !model.refusal && button(download, call("POST", "/download"), ".primary"),
        mayRemove && model.removable && !model.downloading && confirming("Remove", "Remove from disk", call("DELETE"))));
  }
});
