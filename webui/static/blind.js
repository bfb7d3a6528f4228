// The page behind a blind link: wait for the clips, hear and judge each pair, then see the names.

import { api, request } from "./api.js";
import { Results } from "./compare-results.js";
import { CompareWidget, count, redraw } from "./compare-widget.js";
import { bar, button, el, fill, notices, problem } from "./dom.js";

const CHOICES = [["a", "A is better"], ["b", "B is better"], ["tie", "About the same"], ["both_bad", "Both are bad"]];
const [HEARD_SHARE, HEARD_S] = [0.8, 8]; // of a clip, whichever comes first
const comparison = `comparisons/${location.pathname.split("/").at(-1)}`;

customElements.define("vb-blind", class extends CompareWidget {
  body = el(".stack");
  sounds = [];

  start() {
    const title = el("", el("h1", "Blind listening test"), el("p.quiet", "Judge by ear. The names come after your last vote."));
    const header = el("header", el("a", { href: "/#compare", "aria-label": "Open voicebooth" }, el("img", { src: "/studio/icon.svg", alt: "" })), title);
    this.show(el(".stack.roomy", header, el("section.card.stack", this.body, this.alerts)));
  }

  appeared() {
    this.poll(async () => {
      const round = this.round;
      try {
        let status = await api(comparison);
        if (!status.blind) throw Object.assign(new Error("This comparison is not blind. Open it on the Compare tab."), { status: 404 });
        if (status.state === "done" && !status.ballot) status = await api(`${comparison}/listen`, "POST");
        if (round !== this.round) return;
        fill(this.alerts);
        this.update(status);
        if (status.state === "queued" || status.state === "running") return 1000;
        return status.revealed ? 3000 : void (this.round = null);
      } catch (error) {
        fill(this.alerts, problem(error.status === 404 ? `${error.message} Ask for a new link.` : error.message));
        return error.status === 404 ? void (this.round = null) : 3000;
      }
    });
  }

  update(status) {
    const { state, ballot, revealed } = status;
    this.dataset.state = revealed ? "revealed" : ballot ? "listening" : state;
    redraw(this.body, revealed || ballot || [state, status.progress], () => {
      for (const sound of this.sounds.splice(0)) URL.revokeObjectURL(sound);
      return revealed ? this.reveal(status) : ballot ? this.pair(status) : waiting(status);
    });
    this.results?.update(status);
  }

  act(path, body) {
    return this.trying(async () => {
      this.body.inert = true;
      try {
        this.update(await api(`${comparison}/${path}`, "POST", body));
      } catch (error) {
        if (![404, 409].includes(error.status)) throw error; // else the ballot moved on in another window, as the next poll shows
      } finally {
        this.body.inert = false;
      }
      this.body.querySelector("h2").focus();
      this.appeared();
    });
  }

  pair({ ballot: { pairs, voted, next }, notices: lines }) {
    const unheard = new Set(["a", "b"]);
    const hint = el("p.quiet", { role: "status" }, "Play both clips, and the vote opens.");
    const votes = CHOICES.map(([choice, label]) =>
      button(label, this.act(`pairs/${next.id}/vote`, { choice }), choice.length === 1 ? ".primary" : "", { disabled: true }));
    const heard = (side) => {
      if (!unheard.delete(side)) return;
      fill(hint, unheard.size ? `Now play clip ${[...unheard][0].toUpperCase()}.` : "Which sounds better?");
      for (const vote of votes) vote.disabled = unheard.size > 0;
    };
    const stop = el("details.plain", el("summary", "Stop early"),
      el(".row", el("p.quiet", `Your votes count, but you cannot vote on the last ${count(pairs - voted, "pair")} later.`),
        button("Stop and show the names", this.act("reveal"), ".small")));
    return [
      el("h2", { tabIndex: -1 }, `Pair ${voted + 1} of ${pairs}`),
      pairs > 1 && bar(voted / pairs, "Pairs judged"),
      el("p.said.large", { dir: "auto" }, next.text),
      el(".columns.of-2", ["a", "b"].map((side) => this.clip(side, next[side], () => heard(side)))),
      hint,
      el(".votes", { role: "group", "aria-label": "Your vote" }, votes),
      notices(lines),
      voted > 0 && stop,
    ];
  }

  // Fetched whole, because Safari plays an address only from a server that sends ranges of it.
  clip(side, address, onheard) {
    const label = `Clip ${side.toUpperCase()}`;
    const [audio, mark, trouble] = [el("audio", { controls: true, "aria-label": label }), el("span.badge", "Not heard yet"), el("")];
    audio.ontimeupdate = audio.onended = () => {
      if (playedSeconds(audio) < Math.min(HEARD_SHARE * audio.duration, HEARD_S) || !audio.duration) return;
      fill(mark, "Heard").classList.add("done");
      onheard();
    };
    const load = async () => {
      try {
        fill(trouble);
        this.sounds.push((audio.src = URL.createObjectURL(await (await request(address)).blob())));
      } catch (error) {
        fill(trouble, problem(error.message, button("Try again", load)));
      }
    };
    load();
    return el(".column.stack", el(".row.spread", el("h3", label), mark), audio, trouble);
  }

  reveal(status) {
    this.results = new Results(status);
    return [el("h2", { tabIndex: -1 }, "Thank you. Here is what you heard"), this.results.element];
  }
});

function waiting({ state, error, progress }) {
  if (state === "failed") return [el("h2", "There is nothing to hear"), problem(error)];
  if (state === "cancelled") return [el("h2", "There is nothing to hear"), el("p", "This test was cancelled. Ask for a new link.")];
  const words = "Listening starts once all of them exist. Keep this page open, and the first pair will appear.";
  return [el("h2", "The clips are being made"), el("p", { role: "status" }, words), bar(progress || undefined, "Progress")];
}

function playedSeconds({ played }) {
  return Array.from(played, (_, index) => played.end(index) - played.start(index)).reduce((sum, part) => sum + part, 0);
}
