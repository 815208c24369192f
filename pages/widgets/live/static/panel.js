// One panel: text, cards, or a Plotly figure with any field maps painted beneath its axes.
import { element } from "./dom.js";
import { paint, valueAt } from "./paint.js";

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d"],
};
const MAP_CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisRangeEntryBoxes: false };
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const mapPanels = new Set();
// Map axes that start with the same range zoom together, on any panel.
const zooms = new Map();
const zoomKey = (name, axis) => `${name[0]} ${axis.range}`;
const axesOf = (layout) => Object.entries(layout).filter(([name]) => /^[xy]axis\d*$/.test(name));
let plotly;

function loadPlotly() {
  // After the next paint: parsing Plotly blocks the page, and the first maps need not wait for it.
  return (plotly ??= new Promise((resolve) => {
    const src = new URL("plotly.min.js", import.meta.url);
    requestAnimationFrame(() => element("script", document.head, { src, onload: () => resolve(window.Plotly) }));
  }));
}

function themeOf(node) {
  const style = getComputedStyle(node);
  const clear = "rgba(0,0,0,0)";
  const line = "rgba(128,128,128,0.2)";
  const axis = { gridcolor: line, zerolinecolor: line, automargin: true, title: { standoff: 8 } };
  const font = { color: style.color, family: style.fontFamily, size: 13 };
  const modebar = { bgcolor: clear, color: "gray", activecolor: style.color };
  return { layout: { font, modebar, paper_bgcolor: clear, plot_bgcolor: clear, xaxis: axis, yaxis: axis } };
}

export class Panel {
  constructor(row, name, onClick) {
    this.root = element("div", row, { className: `panel ${name}` });
    const title = "Download these numbers";
    this.numbers = element("a", this.root, { className: "numbers", download: `${name}.csv`, title, ariaLabel: title });
    this.onClick = onClick;
    this.resizes = new ResizeObserver(() => this.content && this.show(this.content));
    this.resizes.observe(this.root);
  }

  close() {
    this.resizes.disconnect();
    mapPanels.delete(this);
    if (this.plot) loadPlotly().then((Plotly) => Plotly.purge(this.plot));
    this.content = null;
  }

  show(content) {
    const before = this.content;
    this.content = content;
    if (content.cards) return this.showCards(content.cards);
    if (content.figure === undefined) {
      this.root.classList.add("text");
      this.root.textContent = content.text;
      return;
    }
    if (!this.plot) this.build();
    if (content.figure !== before?.figure) {
      this.layout = JSON.parse(content.figure).layout ?? {};
      this.root.style.height = `${this.layout.height ?? 320}px`;
    }
    if (content.pictures) this.paintMaps();
    this.drawFigure();
  }

  showCards(cards) {
    this.cards ??= element("div", this.root, { className: "cards" });
    // Only the text changes during a drag, which spares the browser most of its layout.
    if (this.cards.children.length !== cards.length) this.cards.replaceChildren();
    cards.forEach(({ title, value, notes, hint }, index) => {
      const card = this.cards.children[index] ?? element("div", this.cards, { className: "card" });
      card.title = hint;
      [title, value, ...notes].forEach((text, line) => {
        const shown = card.children[line] ?? element(line === 1 ? "b" : "small", card);
        if (shown.textContent !== text) shown.textContent = text;
      });
    });
  }

  build() {
    if (this.content.pictures) {
      mapPanels.add(this);
      this.canvas = element("canvas", this.root);
      this.crosshair = element("div", this.root, { className: "crosshair", hidden: true });
      this.readout = element("div", this.root, { className: "readout", hidden: true });
      this.root.onpointermove = (event) => this.hover(event);
      this.root.onpointerleave = () => (this.crosshair.hidden = this.readout.hidden = true);
    }
    this.plot = element("div", this.root, { className: "plot" });
  }

  async drawFigure() {
    const Plotly = await loadPlotly();
    const width = this.root.clientWidth;
    if (!this.content || !width) return;
    const template = themeOf(this.root);
    const state = [this.content.figure, width, template.layout.font.color, this.canvas && [...zooms]].join();
    if (state === this.drawn) return;
    const first = this.drawn === undefined;
    this.drawn = state;
    const { data, layout = {} } = JSON.parse(this.content.figure);
    if (this.canvas) for (const [name, axis] of axesOf(layout)) axis.range = [...this.rangeOf(name)];
    else layout.uirevision ??= "kept";
    Object.assign(layout, { template, width, height: this.root.clientHeight });
    const setting = JSON.stringify([layout, data.map(({ x, y, ...style }) => style)]);
    const onlyPointsMoved = setting === this.setting && layout.xaxis?.range && layout.yaxis?.range;
    this.setting = setting;
    if (onlyPointsMoved && !this.canvas && data.every(({ type = "scatter" }) => type === "scatter")) {
      // Axes and legend stay as they are, which is most of the work. A newer frame interrupts this one.
      return Plotly.animate(this.plot, { data }, AT_ONCE).catch(() => {});
    }
    await Plotly.react(this.plot, data, layout, this.canvas ? MAP_CONFIG : CONFIG);
    if (!first) return;
    this.plot.on("plotly_click", ({ points: [{ customdata: data }] }) => this.onClick(ArrayBuffer.isView(data) ? [...data] : data));
    if (!this.canvas) return;
    this.plot.on("plotly_relayout", () => this.shareZoom());
    this.plot.on("plotly_doubleclick", () => this.shareZoom({ reset: true }));
  }

  rangeOf(name) {
    return zooms.get(zoomKey(name, this.layout[name])) ?? this.layout[name].range;
  }

  shareZoom({ reset = false } = {}) {
    if (reset) zooms.clear();
    else for (const [name, axis] of axesOf(this.layout)) zooms.set(zoomKey(name, axis), [...this.plot.layout[name].range]);
    for (const panel of mapPanels) panel.show(panel.content);
  }

  // Where a picture's axes lie on the panel, in CSS pixels, and what they span.
  boxOf({ axes }) {
    const { l, r, t, b } = this.layout.margin;
    const [width, height] = [this.root.clientWidth - l - r, this.root.clientHeight - t - b];
    const [xName, yName] = ["xaxis", "yaxis"].map((name) => name + (axes > 1 ? axes : ""));
    const [bottom, top] = this.layout[yName].domain;
    const [x, y] = [this.rangeOf(xName), this.rangeOf(yName)];
    return { left: l, top: t + (1 - top) * height, width, height: (top - bottom) * height, x, y };
  }

  paintMaps() {
    const [width, height] = [this.root.clientWidth, this.root.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (!width) return;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    context.clearRect(0, 0, width, height);
    for (const picture of this.content.pictures) paint(context, picture, this.boxOf(picture), devicePixelRatio);
  }

  hover(event) {
    const origin = this.root.getBoundingClientRect();
    const [left, top] = [event.clientX - origin.left, event.clientY - origin.top];
    const box = this.content.pictures
      .map((picture) => this.boxOf(picture))
      .find((b) => left >= b.left && left <= b.left + b.width && top >= b.top && top <= b.top + b.height);
    this.crosshair.hidden = this.readout.hidden = !box;
    if (!box) return;
    const x = box.x[0] + ((left - box.left) / box.width) * (box.x[1] - box.x[0]);
    const signedY = box.y[1] - ((top - box.top) / box.height) * (box.y[1] - box.y[0]);
    const y = this.content.pictures.some((picture) => picture.side) ? Math.abs(signedY) : signedY;
    const [xAxis, yAxis] = this.layout.meta.coordinates;
    const number = (value, unit) => (Number.isNaN(value) ? "solid" : `${Number(value.toPrecision(4))} ${unit}`);
    const values = this.content.pictures.map((p) => `${p.label}: ${number(valueAt(p, x, y), p.unit)}`);
    const place = `${xAxis.name} = ${number(x, xAxis.unit)}, ${yAxis.name} = ${number(y, yAxis.unit)}`;
    this.readout.textContent = [place, ...values].join("\n");
    const flip = (at, size, room) => (at + size + 14 > room ? at - size - 14 : at + 14);
    this.readout.style.left = `${flip(left, this.readout.offsetWidth, origin.width)}px`;
    this.readout.style.top = `${flip(top, this.readout.offsetHeight, origin.height)}px`;
    this.crosshair.style.left = `${left}px`;
  }
}
