// Sliders and panels. One request is in flight at a time, and the newest values win.
import { element } from "./dom.js";
import { Panel } from "./panel.js";

const ARRAYS = { int8: Int8Array, uint8: Uint8Array, int16: Int16Array, float32: Float32Array };
// A rerun of the page competes with the frame, so it waits until the hand has rested.
const REST_MS = 200;
const ELSEWHERE = ["pointerdown", "focusin"];
const views = new WeakMap();

function decode(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = new TextDecoder().decode(new Uint8Array(buffer, 8, length));
  return JSON.parse(header, (_, item) =>
    item?.dtype ? new ARRAYS[item.dtype](buffer, 8 + length + item.offset, item.length) : item,
  );
}

function reading(slider, value) {
  if (slider.stops.length) return slider.stops[Math.round(value)];
  // A jump to a case can land between steps, so more digits show when there are any.
  const digits = Math.max(0, Math.ceil(-Math.log10(slider.step)));
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits + 2, useGrouping: false };
  return `${value.toLocaleString("en", format)} ${slider.unit}`.trim();
}

class View {
  constructor(parent) {
    this.root = element("div", parent, { className: "live" });
    this.controls = element("div", this.root, { className: "sliders" });
    this.problem = element("div", this.root, { className: "problem", role: "alert" });
    this.grid = element("div", this.root, { className: "panels" });
    this.panels = {};
    this.move = 0;
    // Another control must not act on the values from before the move.
    this.hurry = ({ target }) => this.resting && !this.controls.contains(target) && this.release();
    for (const name of ELSEWHERE) document.addEventListener(name, this.hurry, true);
  }

  update(component) {
    this.component = component;
    const { sliders, rows, move } = component.data;
    const controls = JSON.stringify(sliders.map(({ value, ...rest }) => rest));
    const rebuilt = controls !== this.builtControls;
    if (rebuilt) this.buildSliders(sliders);
    if (JSON.stringify(rows) !== this.builtRows) this.buildPanels(rows);
    this.builtControls = controls;
    this.builtRows = JSON.stringify(rows);
    // The page's values count only once it has heard of the latest move.
    if (rebuilt || move >= this.move) {
      this.move = move;
      for (const slider of sliders) this.setters[slider.name](slider.value);
    }
    if (this.wanted() !== this.asked || this.problem.textContent) this.refresh();
    // The frame is the same, but the theme may not be.
    else requestAnimationFrame(() => Object.values(this.panels).forEach((panel) => panel.plot && panel.drawFigure()));
  }

  wanted() {
    const { url, revision } = this.component.data;
    return JSON.stringify([url, revision, this.values, this.builtRows]);
  }

  buildSliders(sliders) {
    this.controls.replaceChildren();
    this.values = {};
    this.setters = {};
    for (const slider of sliders) {
      const label = element("label", this.controls, { textContent: slider.label });
      const output = element("output", label);
      const { low: min, high: max, step, name } = slider;
      const input = element("input", label, { type: "range", min, max, step, name, ariaLabel: slider.label });
      this.setters[name] = (value) => {
        input.value = this.values[name] = value;
        output.textContent = input.ariaValueText = reading(slider, value);
      };
      input.oninput = () => {
        this.stopResting();
        this.move += 1;
        this.setters[name](input.valueAsNumber);
        this.refresh();
      };
      // A drag that ends where it began fires no change event.
      input.onchange = input.onpointerup = () => {
        this.stopResting();
        this.resting = setTimeout(() => this.release(), REST_MS);
      };
    }
  }

  stopResting() {
    clearTimeout(this.resting);
    this.resting = null;
  }

  release() {
    this.stopResting();
    this.component.setTriggerValue("released", { move: this.move, values: { ...this.values } });
  }

  buildPanels(rows) {
    this.closePanels();
    const click = (data) => this.component.data.clickable && this.component.setTriggerValue("clicked", data);
    for (const names of rows) {
      const row = element("div", this.grid, { className: "row" });
      for (const name of names) this.panels[name] = new Panel(row, name, click);
    }
  }

  closePanels() {
    Object.values(this.panels).forEach((panel) => panel.close());
    this.panels = {};
    this.grid.replaceChildren();
  }

  async refresh() {
    if (this.root.ariaBusy === "true") return;
    this.root.ariaBusy = "true";
    try {
      for (let request = this.ask(); request; ) {
        const answer = await request;
        // The server draws the next frame while this one is painted.
        request = this.wanted() === this.asked ? null : this.ask();
        this.show(answer);
      }
    } finally {
      this.root.ariaBusy = "false";
    }
  }

  async ask() {
    this.asked = this.wanted();
    const [url, query] = [this.component.data.url, new URLSearchParams(this.values)];
    try {
      const response = await fetch(`${url}?${query}`);
      if (!response.ok) throw new Error(await response.text());
      return { frame: decode(await response.arrayBuffer()), url, query };
    } catch (error) {
      return { error };
    }
  }

  show({ frame, url, query, error }) {
    this.problem.textContent = error ? `The pictures below are out of date. ${error.message}` : "";
    if (error) return;
    for (const [name, panel] of Object.entries(this.panels)) {
      panel.show(frame[name] ?? { text: "" });
      panel.numbers.href = `${url}/${encodeURIComponent(name)}.csv?${query}`;
    }
  }
}

export function render(component) {
  const parent = component.parentElement;
  if (!views.has(parent)) views.set(parent, new View(parent));
  const view = views.get(parent);
  view.update(component);
  return () => {
    view.stopResting();
    for (const name of ELSEWHERE) document.removeEventListener(name, view.hurry, true);
    view.closePanels();
    view.root.remove();
    views.delete(parent);
  };
}
