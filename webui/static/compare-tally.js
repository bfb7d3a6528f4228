// Ratings with their intervals, as a plot.

import { count } from "./compare-widget.js";
import { el } from "./dom.js";

const AVERAGE = 1000;

export function tallyPlot({ standings, decided, votes, listeners }, title) {
  const verdict = decided ? el("span.badge.done", "A clear leader") : el("span.badge", "Too few votes to tell");
  const head = el(".row", el("h3", title), verdict);
  if (!standings.length) return el("section.stack", { "aria-label": title }, head);
  const furthest = Math.max(...standings.flatMap(({ low, high }) => [AVERAGE - low, high - AVERAGE]));
  const reach = Math.ceil((furthest + 1) / 100) * 100;
  const at = (rating) => `${50 + (50 * (rating - AVERAGE)) / reach}%`;
  const ticks = [-1, -0.5, 0, 0.5, 1].map((share) => el("span", String(AVERAGE + share * reach)));
  const lead = decided ? `Listeners prefer ${standings[0].name}. ` : "";
  return el("section.stack", { "aria-label": title }, head,
    el("p", `${lead}${count(votes, "vote")} from ${count(listeners, "listener")}.`),
    el(".plot", standings.map((standing, place) => row(standing, at, decided && place === 0)), el(".axis", { "aria-hidden": true }, ticks)),
    el("p.quiet", "Bradley-Terry ratings with 95 % intervals. 1000 is the average, and a lead of 400 is odds of ten to one."));
}

function row({ name, wins, losses, ties, both_bad: bothBad, rating, low, high }, at, leads) {
  const figure = `${Math.round(rating)} ± ${Math.round(high - rating)}`;
  const record = `${wins} won · ${losses} lost · ${ties} tied · ${bothBad} both bad`;
  return [
    el(".standing", el(".row.spread", el("span.label", name), el("span.figure", figure)), el("span.quiet", record)),
    el(`.track${leads ? ".leads" : ""}`, { role: "img", "aria-label": `${name}: between ${Math.round(low)} and ${Math.round(high)}` },
      el("i.interval", { style: `left: ${at(low)}; right: calc(100% - ${at(high)})` }),
      el("i.point", { style: `left: ${at(rating)}` })),
  ];
}
