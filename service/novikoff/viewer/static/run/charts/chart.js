// A chart of lines or bars over steps or epochs.

import { el } from "../../dom.js";
import { CAN_DRAG, Figure, MARGIN, axis, key, literal } from "../plotting.js";

const MARKED_POINTS = 40;

export class Chart extends Figure {
  #isWired = false;
  #range = null;
  #cursor = el("div.cursor", { hidden: true });

  /** `onzoom` gets a dragged range, or nothing for all of it. `onpick` gets a clicked x. */
  constructor(title, unit, { onzoom, onpick }) {
    super("chart", title);
    Object.assign(this, { unit, onzoom, onpick });
  }

  /** Each of `lines` is { name, y, colour, dash }, and may ask for `bars` or say that it `counts`. */
  async show(x, lines, { caption, log = false, fromZero = false }) {
    if (!x.length) return this.say(el("p.empty", "Nothing to show: no epoch has ended."));
    const hasBars = lines[0].bars && x.length <= MARKED_POINTS;
    const pad = hasBars ? Math.max(0.6, (6 - x.length) / 2) : (x.at(-1) - x[0]) / 60 || 1;
    this.#range = [x[0] - pad, x.at(-1) + pad];
    const trace = ({ name, y, colour, dash }) => ({
      x,
      y,
      name: literal(name),
      cliponaxis: false,
      type: hasBars ? "bar" : "scatter",
      mode: x.length <= MARKED_POINTS && !dash ? "lines+markers" : "lines",
      line: { color: colour, width: x.length > 100 ? 1.4 : 2, dash },
      marker: { color: colour, ...(!hasBars && { size: 5 }) },
      ...(hasBars && { width: 0.6 }),
    });
    const isShort = x.at(-1) - x[0] < 7 && x[0] < 1000;
    const isFew = (lines[0].bars || lines[0].counts) && Math.max(...lines[0].y) < 6;
    const largest = Math.max(
      ...lines.flatMap((line) => line.y.filter(Number.isFinite).map(Math.abs)),
    );
    const layout = {
      xaxis: axis(this.unit, {
        range: [...this.#range],
        tickformat: ",d",
        nticks: 5,
        showgrid: false,
        ...(isShort && { tickvals: x }),
      }),
      yaxis: axis("", {
        type: log ? "log" : "linear",
        rangemode: fromZero ? "tozero" : "normal",
        fixedrange: true,
        hoverformat: ".5~g",
        tickformat: largest < 1e6 ? "" : largest < 1e15 ? ".3~s" : ".2~e",
        ...(isFew && { dtick: 1 }),
        ...(log && { minorloglabels: "none" }),
      }),
      hovermode: "x unified",
    };
    const keys = lines.length > 1 ? lines.map((line) => key(line.name, line.colour, line)) : [];
    await this.draw(lines.map(trace), layout, { keys, caption, config: { doubleClick: false } });
    this.frame.append(this.#cursor);
    if (this.plot.on && !this.#isWired) this.#wire();
  }

  #wire() {
    this.#isWired = true;
    this.plot.on("plotly_click", ({ points }) => this.onpick?.(points[0].x));
    if (!CAN_DRAG) return;
    this.plot.on("plotly_doubleclick", () => this.onzoom());
    this.plot.on("plotly_relayout", (change) => {
      const range = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
      if (range.some(Number.isFinite)) this.onzoom(this.plot.layout.xaxis.range);
    });
  }

  /** Plain CSS moves the line: a Plotly shape would redraw each chart at each step. */
  point(x) {
    if (!this.#range) return;
    const share = (x - this.#range[0]) / (this.#range[1] - this.#range[0]);
    this.#cursor.hidden = !(share >= 0 && share <= 1);
    Object.assign(this.#cursor.style, {
      left: `calc(${MARGIN.l}px + (100% - ${MARGIN.l + MARGIN.r}px) * ${share})`,
      top: `${MARGIN.t}px`,
      bottom: `${MARGIN.b}px`,
    });
  }
}
