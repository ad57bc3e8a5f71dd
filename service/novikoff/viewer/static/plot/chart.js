// A chart of lines or bars over steps or epochs.

import { el } from "../dom.js";
import { number, whole } from "../format.js";
import { rangeOf } from "./axes.js";
import { Figure, key } from "./figure.js";

const MARKED_POINTS = 40;

export class Chart extends Figure {
  /** `onzoom` gets a dragged range, or nothing for all of it. `onpick` gets a clicked x. */
  constructor(title, unit, { onzoom, onpick } = {}) {
    super("chart", title);
    Object.assign(this, { unit, onzoom, onpick });
  }

  /** Each of `lines` is { name, y, colour, dash }, and may ask for `bars` or say that it `counts`. */
  show(x, lines, { caption, log = false, fromZero = false }) {
    if (!x.length) return this.say(el("p.empty", "Nothing to show: no epoch has ended."));
    const isSparse = x.length <= MARKED_POINTS;
    const hasBars = lines[0].bars && isSparse;
    const pad = hasBars ? Math.max(0.6, (6 - x.length) / 2) : (x.at(-1) - x[0]) / 60 || 1;
    const layers = (line) => [
      { ...line, x, kind: hasBars ? "bars" : "line", width: x.length > 100 ? 1.4 : 2 },
      ...(isSparse && !hasBars && !line.dash ? [{ ...line, x, kind: "points", size: 4 }] : []),
    ];
    const note = (value, at) => {
      const figures = lines.map(({ name, y }) => `${name}: ${number(y[at], 5)}`);
      return { x: value, text: [`${this.unit} ${whole(value)}`, ...figures].join("\n") };
    };
    const range = rangeOf(
      lines.flatMap((line) => line.y),
      { log, fromZero },
    );
    const content = {
      x: {
        title: this.unit,
        range: [x[0] - pad, x.at(-1) + pad],
        isWhole: true,
        within: [x[0], x.at(-1)],
      },
      y: { range, log, isWhole: lines[0].bars || lines[0].counts, isFixed: true },
      layers: lines.flatMap(layers),
      notes: x.map(note),
      onzoom: this.onzoom && ((ranges) => this.onzoom(ranges?.[0])),
      onpick: this.onpick,
    };
    const keys = lines.length > 1 && lines.map((line) => key(line.name, line.colour, line));
    this.draw(content, { keys, caption });
  }
}
