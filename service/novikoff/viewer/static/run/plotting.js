// Plotly: loading it, its common look, and the figure that holds a plot.

import { el, put, sleep } from "../dom.js";
import { shortened } from "../format.js";

// Okabe and Ito's colours, which stay apart under each kind of colour blindness.
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
export const [INK, GREY, GRID] = ["#1c2430", "#5b6675", "#eceef1"];
export const MARGIN = { l: 74, r: 14, t: 8, b: 44 };

// On a touch screen, a drag must scroll the page.
export const CAN_DRAG = matchMedia("(pointer: fine)").matches;

const CONFIG = {
  displayModeBar: false,
  responsive: true,
  showTips: false,
  typesetMath: false,
  showAxisRangeEntryBoxes: false,
};
let loaded = null;

export function loadPlotly() {
  return (loaded ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loaded = null;
      reject(new Error("The chart library did not load. Check that the server is running."));
    };
    document.head.append(
      el("script", { src: "/viewer/plotly.js", onload: () => resolve(window.Plotly), onerror }),
    );
  }));
}

/** Plotly reads tags in every label, so any text from a dataset goes through this. */
export const literal = (text) =>
  shortened(text, 48).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const axis = (title, more) => ({
  title: { text: literal(title), standoff: 8 },
  gridcolor: GRID,
  zeroline: false,
  ticks: "",
  ticklabelstandoff: 4,
  exponentformat: "e",
  minexponent: 6,
  separatethousands: true,
  nticks: 7,
  ...more,
});

/** A legend's entry: a glyph, or without one a stretch of line. */
export function key(text, colour, { glyph, dash = "solid" } = {}) {
  const mark = el(glyph ? "span.glyph" : `span.stroke.${dash}`, { "aria-hidden": "true" }, glyph);
  mark.style.color = colour;
  return el("li", mark, text);
}

export class Figure {
  constructor(kind, title) {
    this.heading = el("h3", title);
    this.plot = el("div.plot", { role: "img" });
    this.legend = el("ul.legend");
    this.caption = el("figcaption.note");
    this.frame = el("div.frame", this.plot);
    this.node = el(
      `figure.${kind}`,
      { "aria-busy": "true" },
      this.heading,
      this.frame,
      this.legend,
      this.caption,
    );
  }

  async draw(traces, layout, { keys = [], caption, config }) {
    const Plotly = await loadPlotly();
    // Lets the browser paint and take input between one plot and the next.
    await sleep(0);
    if (!this.node.isConnected) return;
    const look = {
      margin: MARGIN,
      showlegend: false,
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: GREY },
      hoverlabel: { bgcolor: "white", bordercolor: GREY, font: { color: INK }, namelength: -1 },
      dragmode: CAN_DRAG && "zoom",
    };
    if (!this.plot.isConnected) put(this.frame, this.plot);
    put(this.legend, keys);
    put(this.caption, caption);
    await Plotly.react(this.plot, traces, { ...look, ...layout }, { ...CONFIG, ...config });
    this.plot.setAttribute("aria-label", this.heading.textContent);
    this.node.removeAttribute("aria-busy");
  }

  /** Show something else where the plot would be. */
  say(content) {
    put(this.frame, content);
    put(this.legend);
    put(this.caption);
    this.node.removeAttribute("aria-busy");
  }
}
