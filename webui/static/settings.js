// Controls made from a model's parameter schema. The value holds, for each model, only what was changed.

import { modelFacts } from "./api.js";
import { button, el, fill, select } from "./dom.js";
import { Widget } from "./widget.js";

const SEED = { title: "Seed", type: "integer", minimum: 0, description: "The same number gives the same take. Left empty, each take is new." };
const PRECISION = { title: "Precision", enum: ["", "bfloat16", "8bit", "6bit", "4bit", "float32"], default: "",
  description: "Fewer bits need less memory. Automatic takes the best that fits." };

customElements.define("vb-settings", class extends Widget {
  chosen = {};
  advanced = el("details");

  async hear({ model }) {
    this.model = model;
    const about = await modelFacts(model);
    if (this.model === model) this.draw((this.about = about));
  }

  receive(value) {
    this.chosen = value;
    if (this.about) this.draw(this.about);
  }

  draw(about) {
    const { hidden, featured, presets, seedless } = this.options;
    const params = (this.chosen[about.id] ??= {});
    const schemas = { ...about.params.properties, ...(about.precision && { precision: PRECISION }) };
    const control = (name) => this.control(params, name, schemas[name]);
    const others = Object.keys(schemas).filter((name) => !hidden.includes(name) && !featured.includes(name));
    const reset = () => {
      this.receive({ ...this.chosen, [about.id]: {}, seed: null });
      this.send(this.chosen);
      this.advanced.querySelector(".reset").focus();
    };
    this.presets = el(".row", { role: "group", "aria-label": "Quality" });
    this.markPreset = () => presets && this.drawPresets(params, schemas);
    this.markPreset();
    fill(this.advanced, el("summary", "Advanced"), el(".stack",
      el(".grid", others.map(control), !seedless && this.control(this.chosen, "seed", SEED)),
      el(".row", button("Reset to defaults", reset, ".reset"))));
    const quality = presets && el(".field", el("span.label", "Quality"), this.presets);
    const shown = featured.filter((name) => name in schemas).map(control);
    this.show(el(".card.slim.stack", (presets || shown.length > 0) && el(".grid", quality, shown), this.advanced));
  }

  drawPresets(params, schemas) {
    fill(this.presets, Object.entries(this.options.presets).map(([label, values], index) => {
      const pressed = Object.entries(values).every(([name, value]) => (params[name] ?? schemas[name].default) === value);
      const choose = () => {
        Object.assign(params, values);
        this.send(this.chosen);
        this.draw(this.about);
        this.presets.children[index].focus();
      };
      return button(label, choose, "", { "aria-pressed": pressed });
    }));
  }

  control(values, name, outer) {
    const schema = { ...outer.anyOf?.[0], ...outer };
    const set = (value) => {
      if (value === "" || value === schema.default) delete values[name];
      else values[name] = value;
      this.send(this.chosen);
      this.markPreset();
    };
    const inputs = inputsFor(schema, values[name] ?? schema.default ?? "", set);
    for (const input of inputs) input.ariaLabel = input.type === "range" ? `${schema.title} slider` : schema.title;
    return el(".field", el("span.label", schema.title), el(".row.nowrap", inputs), el("span.quiet", schema.description));
  }
});

function inputsFor(schema, value, set) {
  if (schema.enum) return [select(schema.enum.map((item) => [item, item.replaceAll("_", " ") || "Automatic"]), value, set)];
  if (schema.type === "boolean") return [el("input", { type: "checkbox", checked: value, onchange: (event) => set(event.target.checked) })];
  if (schema.type === "string") return [el("input", { value, dir: "auto", oninput: (event) => set(event.target.value) })];
  const [min, max, step] = schema.slider ?? [];
  const changed = (from, to) => () => {
    if (to && from.value !== "") to.value = from.value;
    set(from.value === "" ? "" : Number(from.value));
  };
  const number = el("input", { type: "number", step: schema.type === "integer" ? 1 : "any", value, placeholder: "Auto" });
  const range = schema.slider && el("input", { type: "range", min, max, step, value });
  number.oninput = changed(number, range);
  if (range) range.oninput = changed(range, number);
  return range ? [range, number] : [number];
}
