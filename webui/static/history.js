// Earlier jobs: search, open, reuse, share and delete them.

import { api } from "./api.js";
import { button, confirming, date, duration, el, field, fill, size } from "./dom.js";
import { badge, isActive } from "./result.js";
import { Widget, find, tell } from "./widget.js";

const PAGE = 30;

customElements.define("vb-history", class extends Widget {
  search = el("input", { type: "search", maxLength: 200, dir: "auto", oninput: () => this.refresh() });
  disk = el("span.quiet");
  list = el(".stack");
  limit = PAGE;

  start() {
    const head = el(".row.spread", el("h2", "History"), this.disk);
    this.show(el("section.card.stack", { "aria-label": "History" }, head, field("Search", this.search), this.alerts, this.list));
  }

  receive(outcome) {
    if (this.showRefusal(outcome)) return;
    tell(this.options.result, { job: outcome.job, listen: true });
    this.refresh();
  }

  appeared() {
    api("jobs/disk").then(({ bytes }) => fill(this.disk, `${size(bytes)} on disk`), () => {});
    this.refresh();
  }

  refresh() {
    this.poll(async () => {
      const search = this.search.value;
      const { jobs } = await api(`jobs?${new URLSearchParams({ search, limit: this.limit })}`);
      if (search === this.search.value && this.drawn !== (this.drawn = JSON.stringify([search, this.limit, jobs]))) this.draw(jobs);
      return jobs.some(isActive) ? 1500 : 10000;
    });
  }

  draw(jobs) {
    const more = () => {
      this.limit = Math.min(this.limit * 2, 1000);
      this.refresh();
    };
    const empty = this.search.value ? "No job has these words. Try fewer." : "Nothing yet. What you generate on the other tabs is kept here.";
    fill(this.list, jobs.map((job) => this.row(job)), !jobs.length && el("p.empty", empty), jobs.length === this.limit && button("Show more", more));
  }

  row(job) {
    const { result } = this.options;
    const call = (method, path = "", body = undefined) => this.trying(async () => {
      await api(`jobs/${job.id}${path}`, method, body);
      if (find(result)?.jobId === job.id) tell(result, { job: method === "DELETE" ? null : job.id });
      this.appeared();
    });
    const about = [job.model, date(job.created), job.metrics && duration(job.metrics.audio_s), job.shared && "shared"];
    return el("article.item.stack",
      el(".row.spread", button(job.title || "Untitled", () => tell(result, { job: job.id }), ".link", { dir: "auto" }), badge(job)),
      el("p.quiet", about.filter(Boolean).join(" · ")),
      el(".row.compact",
        button("Open", () => tell(result, { job: job.id })),
        button("Reuse", () => this.emit("apply", { job: job.id })),
        job.mine && [
          button(job.shared ? "Stop sharing" : "Share", call("PATCH", "", { shared: !job.shared })),
          isActive(job) ? button("Cancel", call("POST", "/cancel"), ".danger") : confirming("Delete", "Delete for good", call("DELETE")),
        ]));
  }
});
