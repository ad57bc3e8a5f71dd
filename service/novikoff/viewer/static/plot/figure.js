// A plot with its heading, its legend and its caption.

import { el, put } from "../dom.js";
import { Plot } from "./plot.js";

// Okabe and Ito's colours, which stay apart under each kind of colour blindness.
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
export const [INK, GREY] = ["#1c2430", "#5b6675"];

/** A legend's entry: a glyph, or without one a stretch of line. */
export function key(text, colour, { glyph, dash = "solid" } = {}) {
  const mark = el(glyph ? "span.glyph" : `span.stroke.${dash}`, { "aria-hidden": "true" }, glyph);
  mark.style.color = colour;
  return el("li", mark, text);
}

export class Figure {
  constructor(kind, title) {
    this.heading = el("h3", title);
    this.plot = new Plot();
    this.legend = el("ul.legend");
    this.caption = el("figcaption.note");
    this.frame = el("div.frame", this.plot.node);
    const parts = [this.heading, this.frame, this.legend, this.caption];
    this.node = el(`figure.${kind}`, { "aria-busy": "true" }, parts);
  }

  draw(content, { keys, caption }) {
    this.#fill(this.plot.node, keys, caption);
    this.plot.node.ariaLabel = this.heading.textContent;
    this.plot.show(content);
  }

  /** Show something else where the plot would be. */
  say(content) {
    this.#fill(content);
  }

  #fill(content, keys, caption) {
    if (content.parentNode !== this.frame) put(this.frame, content);
    put(this.legend, keys);
    put(this.caption, caption);
    this.node.ariaBusy = null;
  }
}
