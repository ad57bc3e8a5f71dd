// A plot in SVG: two axes, layers, a note under the pointer, and zooming by a drag.
//
// It is our own, since compiling Plotly's script alone takes as long as a whole visit may.

import { el, put } from "../dom.js";
import { shortened } from "../format.js";
import { scale, ticks } from "./axes.js";
import { drawLayer, svg } from "./layers.js";

// On a touch screen, a drag must scroll the page.
export const CAN_DRAG = matchMedia("(pointer: fine)").matches;
const MARGIN = { right: 16, top: 8, bottom: 22 };
// The room for an axis's title, and for a letter of its figures.
const [TITLE, LETTER] = [22, 7.7];
// Plots that stand side by side line up, unless one has longer figures than this.
const LEAST_LETTERS = 4;
const [LEAST_DRAG, REACH] = [8, 24];
const TICK_ROOM = [56, 30];
const FEWEST_TICKS = 6;

const clamp = (value, most) => Math.min(most, Math.max(0, value));

const widthOf = (text) => text.length * LETTER;

/** As many ticks as have room for their figures along a level axis. */
function levelTicks(axis, width) {
  const found = ticks(axis, Math.ceil(width / TICK_ROOM[0]));
  const room = Math.max(TICK_ROOM[0], ...found.map(({ text }) => 1.5 * widthOf(text)));
  return ticks(axis, Math.ceil(width / room));
}

matchMedia("print").addEventListener("change", () => {
  for (const node of document.querySelectorAll(".plot")) node.dispatchEvent(new Event("relayout"));
});

export class Plot {
  #tip = el("p.tip", { hidden: true });
  #cursor = svg("path", { class: "cursor" });
  #selection = svg("path", { class: "selection" });
  #start = null;
  #marked = null;
  #markedBefore = null;
  #left = 0;

  constructor() {
    this.node = el("div.plot", {
      role: "img",
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: (event) => this.#release(event),
      onpointerleave: () => (this.#tip.hidden = true),
      onpointercancel: () => (this.#start = null),
      onmousedown: ({ detail: clicks }) => clicks === 1 && (this.#markedBefore = this.#marked),
      ondblclick: () => this.#zoomOut(),
    });
    const redraw = () => this.node.content && this.node.isConnected && this.#draw();
    new ResizeObserver(redraw).observe(this.node);
    // No observer runs between the layout for paper and the printing.
    this.node.addEventListener("relayout", redraw);
  }

  /** The two clicks have each picked a note, which is not what they were for. */
  #zoomOut() {
    const { onzoom, onpick } = this.node.content ?? {};
    onzoom?.();
    if (this.#markedBefore !== null) onpick?.(this.#markedBefore);
  }

  /**
   * `content` is { x, y, layers, notes, onpick, onzoom, ondrag }. A note is { x, y, text }, and with no `y`
   * it is for all heights. `onpick` gets a clicked note's x, and `onzoom` two ranges, or none for all.
   * `ondrag` gets each x that a pressed pointer is at.
   */
  show(content) {
    this.node.content = content;
    this.node.classList.toggle("draggable", Boolean(content.ondrag));
    this.#draw();
  }

  /** Draw an upright line at this x. */
  mark(x) {
    const at = this.scales?.[0]((this.#marked = x));
    this.#cursor.setAttribute("d", Number.isFinite(at) ? `M${at} 0V${this.size[1]}` : "");
  }

  #draw() {
    const { x, y, layers } = this.node.content;
    const { right, top } = MARGIN;
    const bottom = MARGIN.bottom + (x.title ? TITLE : 0);
    const height = Math.max(1, this.node.clientHeight - top - bottom);
    const ys = ticks(y, Math.max(FEWEST_TICKS, Math.ceil(height / TICK_ROOM[1])));
    const figures = Math.max(LEAST_LETTERS * LETTER, ...ys.map(({ text }) => widthOf(text)));
    const left = (this.#left = Math.ceil(figures) + 8 + (y.title ? TITLE : 0));
    const width = Math.max(1, this.node.clientWidth - left - right);
    const xs = levelTicks(x, width);
    const [across, up] = (this.scales = [scale(x, [0, width]), scale(y, [height, 0])]);
    this.size = [width, height];
    // A figure at either end moves inward as far as it must.
    const middleOf = ({ value, text }) =>
      Math.max(
        widthOf(text) / 2 - left,
        Math.min(across(value), width + right - widthOf(text) / 2),
      );
    const text = (content, attributes) => svg("text", attributes, shortened(content ?? "", 48));
    const grid = ys.map(({ value }) => `M0 ${up(value)}h${width}`).join("");
    const drawing = svg(
      "g",
      { transform: `translate(${left} ${top})` },
      svg("path", { class: "grid", d: `M0 0h${width}v${height}H0z${grid}` }),
      xs.map((tick) => text(tick.text, { x: middleOf(tick), y: height + 16, class: "middle" })),
      ys.map((tick) => text(tick.text, { x: -6, y: up(tick.value) + 4, class: "end" })),
      text(x.title, { x: width / 2, y: height + 38, class: "middle xtitle" }),
      text(y.title, {
        x: -height / 2,
        y: 12 - left,
        transform: "rotate(-90)",
        class: "middle ytitle",
      }),
      // An inner svg clips what lies outside the axes.
      svg(
        "svg",
        { width, height },
        layers.map((layer) => drawLayer(layer, this.scales)),
        this.#cursor,
        this.#selection,
      ),
    );
    const viewBox = `0 0 ${left + width + right} ${top + height + bottom}`;
    put(this.node, svg("svg", { viewBox }, drawing), this.#tip);
    this.mark(this.#marked);
  }

  #place({ clientX, clientY }) {
    const box = this.node.getBoundingClientRect();
    const place = [clientX - box.left - this.#left, clientY - box.top - MARGIN.top];
    return place.map((pixel, at) => clamp(pixel, this.size[at]));
  }

  #noteAt([x, y]) {
    const [across, up] = this.scales;
    let [nearest, least] = [null, Infinity];
    for (const note of this.node.content.notes ?? []) {
      const distance = Math.hypot(across(note.x) - x, "y" in note ? up(note.y) - y : 0);
      if (distance < least && (distance < REACH || !("y" in note)))
        [nearest, least] = [note, distance];
    }
    return nearest;
  }

  #press(event) {
    if (!this.scales || event.button) return;
    if (event.pointerType !== "mouse" && !this.node.content.ondrag) return;
    this.#start = this.#place(event);
    this.node.setPointerCapture(event.pointerId);
  }

  #move(event) {
    if (!this.scales) return;
    const [x, y] = this.#place(event);
    if (this.#start) this.node.content.ondrag?.(this.scales[0].invert(x));
    const note = !this.#start && this.#noteAt([x, y]);
    Object.assign(this.#tip, { hidden: !note, textContent: note?.text ?? "" });
    this.#tip.classList.toggle("left", x > this.size[0] / 2);
    if (this.#start && this.node.content.onzoom) {
      const [top, bottom] = this.node.content.y.isFixed ? [0, this.size[1]] : [this.#start[1], y];
      this.#selection.setAttribute(
        "d",
        `M${this.#start[0]} ${top}H${x}V${bottom}H${this.#start[0]}z`,
      );
    }
  }

  #release(event) {
    if (!this.scales || event.button) return;
    const { y, onzoom, onpick, ondrag } = this.node.content;
    if (this.#start) ondrag?.(this.scales[0].invert(this.#place(event)[0]));
    const [end, start = end] = [this.#place(event), this.#start ?? undefined];
    this.#start = null;
    this.#selection.removeAttribute("d");
    const [wide, high] = [0, 1].map((at) => Math.abs(end[at] - start[at]) >= LEAST_DRAG);
    const range = (pixel, at) => [start[at], end[at]].map(pixel.invert).sort((a, b) => a - b);
    const note = this.#noteAt(end);
    if (wide && (high || y.isFixed)) onzoom?.(this.scales.map(range));
    else if (note) onpick?.(note.x);
  }
}
