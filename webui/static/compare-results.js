// A comparison whose names may be shown: the tally, then a column for each contender.

import { api } from "./api.js";
import { tallyPlot } from "./compare-tally.js";
import { redraw } from "./compare-widget.js";
import { duration, el, facts, fill, notices, problem, size } from "./dom.js";
import { waveform } from "./excerpt.js";

const WAITING = { queued: "Waiting for its turn", running: "Speaking…", cancelled: "Cancelled before it was made" };
const MARKS = { wrong: ["mark", "Misheard"], extra: ["ins", "Not in the text"], missing: ["del", "Not heard"] };
const LOADED_S = 0.02;
const percent = (share) => (share === null ? "Not checked" : `${(100 * share).toFixed(1)} %`);
const columns = (cells) => el(`.columns.of-${cells.length}`, cells);

export class Results {
  tally = el(".stack");
  foot = el(".row");

  constructor({ texts, results }) {
    this.scores = results.map(({ name }) => el("section.column.stack", { "aria-label": name }));
    this.clips = texts.map((_, text) => results.map(({ name }) => new ClipView(name, text)));
    const legend = el("p.quiet", "Under each clip is Whisper’s reading: ",
      el("mark", "misheard"), ", ", el("ins", "extra"), " and ", el("del", "missing"), " words are marked. Spectrograms reach 12 kHz.");
    const rows = texts.map((text, index) =>
      el(".stack.ruled", el("h3.said", { dir: "auto" }, text), columns(this.clips[index].map((clip) => clip.element))));
    this.element = el(".stack", this.tally, columns(this.scores), rows, legend, this.foot);
  }

  update({ id, state, results, tally, own_votes: votes }) {
    redraw(this.tally, tally, () => tally && [tallyPlot(tally, "Tally"), ownVotes(votes)]);
    results.forEach((result, index) => {
      const { clips, ...shown } = result;
      const best = ["word_error_rate", "real_time_factor"].filter((name) => state === "done" && isLowest(result, results, name));
      redraw(this.scores[index], [shown, best], () => score(result, best));
    });
    this.clips.forEach((views, text) => {
      const seconds = Math.ceil(2 * Math.max(...results.map(({ clips }) => clips[text].metrics?.audio_s ?? 0))) / 2;
      views.forEach((view, index) => view.update(results[index].clips[text], seconds, results[index].error));
    });
    const ended = state === "done" || state === "cancelled";
    const label = tally ? "Download clips, metrics and votes" : "Download clips and metrics";
    redraw(this.foot, ended, () => ended && el("a.button", { href: `/api/comparisons/${id}/export`, download: "" }, label));
  }
}

function isLowest(result, results, name) {
  const value = (it) => (it.state === "done" ? it.metrics[name] : null);
  const rivals = results.filter((it) => it !== result).map(value).filter((it) => it !== null);
  return value(result) !== null && rivals.length > 0 && rivals.every((it) => value(result) < it);
}

function score({ name, state, error, notices: lines, metrics, download_bytes: bytes, licence }, best) {
  const marked = (metric, text) => (best.includes(metric) ? el("span.best", text, el("span.quiet", " lowest")) : text);
  const measured = metrics ? [
    ["Word error rate", marked("word_error_rate", percent(metrics.word_error_rate))],
    ["Real-time factor", marked("real_time_factor", metrics.real_time_factor.toFixed(2))],
    ["First sound", duration(metrics.first_sound_s)],
    ["Compute time", duration(metrics.compute_s)],
    ["Load time", metrics.load_s < LOADED_S ? "Was loaded" : duration(metrics.load_s)],
    ["Peak memory", size(metrics.peak_memory_bytes)],
  ] : [];
  return [
    el("h3", name),
    error && problem(error),
    !metrics && !error && el("p.quiet", WAITING[state]),
    facts([...measured, ["Download", bytes && size(bytes)]]),
    el("p.quiet", "Licence: ", el("a", { href: licence.url, target: "_blank", rel: "noreferrer", title: licence.summary }, licence.name)),
    licence.credit && el("p.quiet", licence.credit),
    notices(lines),
  ];
}

function ownVotes(votes) {
  const verdict = ({ a, b, choice }) =>
    ({ a: `${a} over ${b}`, b: `${b} over ${a}`, tie: `About the same: ${a} and ${b}`, both_bad: `Both bad: ${a} and ${b}` })[choice];
  const rows = votes.map((vote) => el("li", el("p", verdict(vote)), el("p.quiet", { dir: "auto" }, `A was ${vote.a}. “${vote.text}”`)));
  return el("details", el("summary", "Your votes"), el("ol.passages", rows));
}

class ClipView {
  sound = el("");
  pictures = el("");
  words = el(".stack");

  constructor(name, text) {
    this.label = `${name}, text ${text + 1}`;
    this.element = el(".stack.clip", { role: "group", "aria-label": this.label }, el("span.quiet", name), this.sound, this.pictures, this.words);
  }

  // `told` is the error that the contender's column shows already.
  update(clip, seconds, told) {
    redraw(this.sound, clip.audio, () => clip.audio && this.player(clip.audio));
    redraw(this.pictures, [clip.audio, seconds], () => clip.audio && this.draw(clip.audio, seconds));
    redraw(this.words, clip, () => {
      if (clip.audio) return reading(clip);
      return clip.error && clip.error !== told ? problem(clip.error) : el("p.absent", clip.error ? "Failed; the cause is above" : WAITING[clip.state]);
    });
  }

  player(src) {
    const ontimeupdate = () => this.pictures.style.setProperty("--time", this.audio.currentTime);
    return (this.audio = el("audio", { controls: true, preload: "metadata", src, ontimeupdate, "aria-label": this.label }));
  }

  draw(address, seconds) {
    const bars = el(".bars");
    api(`${address.replace("/api/", "")}/waveform?seconds=${seconds}`).then((peaks) => fill(bars, waveform(peaks)), () => {});
    const onclick = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      this.audio.currentTime = (seconds * (event.clientX - box.left)) / box.width;
      this.audio.play().catch(() => {});
    };
    return [
      el(".pictures", { onclick, style: `--seconds: ${seconds}` },
        el(".waveform", { role: "img", "aria-label": "Waveform" }, bars),
        el("img", { src: `${address}/spectrogram?seconds=${seconds}`, alt: "Spectrogram", loading: "lazy" })),
      el(".axis", [0, 0.5, 1].map((share) => el("span", `${share * seconds} s`))),
    ];
  }
}

function reading({ words, heard, flags, metrics }) {
  const marked = words.map(({ text, mark }) => {
    const word = text.trimEnd();
    return mark in MARKS ? [el(MARKS[mark][0], { title: MARKS[mark][1] }, word), text.slice(word.length)] : text;
  });
  return [
    heard !== null && el("p.reading", { dir: "auto" }, marked),
    el("p.quiet", `Word error rate: ${percent(metrics.word_error_rate).toLowerCase()} · ${duration(metrics.audio_s)}`),
    flags.some(({ kind }) => kind === "limit") && el("p.flag", "The model ran to its length limit."),
  ];
}
