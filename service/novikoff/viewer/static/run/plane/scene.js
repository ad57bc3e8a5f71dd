// Draws rows on a plane, over a classifier's regions.

import { button } from "../../dom.js";
import { COLOURS, Figure, GREY, INK, key } from "../../plot/figure.js";
import { cut } from "./geometry.js";

const SIDES = [
  { sign: 1, colour: COLOURS[0], tint: "rgba(0,114,178,0.09)", symbol: "circle", glyph: "●" },
  { sign: -1, colour: COLOURS[1], tint: "rgba(213,94,0,0.09)", symbol: "triangle", glyph: "▲" },
];
const MARKS = {
  corrected: { symbol: "circle", glyph: "◯", colour: INK, grow: 15, width: 2.5 },
  witness: { symbol: "square", glyph: "□", colour: INK, grow: 8, width: 1.25 },
  support: { symbol: "diamond", glyph: "◇", colour: GREY, grow: 12, width: 1.25 },
};
const FADED = 0.2;
const CROSS = { kind: "points", symbol: "cross", size: 10, colour: INK, width: 2.5 };
// Among more rows, the numbers would overlap.
const NUMBERED_ROWS = 30;

const GAP = [null, null];
const columns = (places) => ({ x: places.map(([x]) => x), y: places.map(([, y]) => y) });

export class Scene extends Figure {
  #zoom = null;
  #shown = null;
  #reset = button("Zoom out", () => this.#zoomTo(), {
    hidden: true,
    "aria-label": "Show all rows",
  });

  constructor(title) {
    super("scene", title);
    this.heading.after(this.#reset);
  }

  #zoomTo(ranges) {
    this.#zoom = ranges;
    this.show(this.#shown);
  }

  /**
   * `marks` are { kind, text, rows, numbered }. Without `scores`, all but the first mark's rows fade.
   * `meeting` is a place to join the rows of the first mark to. A zoom lasts as long as the plane.
   */
  show(shown) {
    const { plane, sample, scores, field, margin, marks, meeting, caption } = shown;
    if (plane.key !== this.#shown?.plane.key) this.#zoom = null;
    this.#shown = shown;
    this.#reset.hidden = !this.#zoom;
    const ranges = this.#zoom ?? plane.ranges(scores);
    const scored = sample.rows.map((row, index) => ({ ...row, score: scores?.[index] }));
    const byNumber = new Map(scored.map((row) => [row.row, row]));
    const loaded = (rows) =>
      rows.map((row) => byNumber.get(row) ?? row).filter((row) => row.features);
    const marked = marks
      .map((mark) => ({ ...mark, rows: loaded(mark.rows) }))
      .filter((mark) => mark.rows.length);
    const rows = [
      ...scored,
      ...marked.flatMap((mark) => mark.rows).filter((row) => !byNumber.has(row.row)),
    ];

    const size = rows.length > 500 ? 5 : rows.length > 30 ? 8 : 13;
    const signOf = (row) => (sample.source.isPositive(row.label) ? 1 : -1);
    const isJudged = scores !== undefined && !sample.source.isJoint;
    const isWrong = (row) => isJudged && signOf(row) * row.score <= 0;
    const standsOut = (row) => (scores ? isWrong(row) : Boolean(marked[0]?.rows.includes(row)));
    const points = (areSpecial) => (side) => ({
      ...side,
      ...columns(
        rows
          .filter((row) => signOf(row) === side.sign && standsOut(row) === areSpecial)
          .map(plane.place),
      ),
      kind: "points",
      name: "rows",
      size,
      fill: scores && areSpecial ? "white" : side.colour,
      opacity: scores || areSpecial ? 1 : FADED,
    });
    const rings = ({ kind, rows: own, numbered }) => ({
      ...MARKS[kind],
      ...columns(own.map(plane.place)),
      kind: "points",
      name: kind,
      size: size + MARKS[kind].grow,
      fill: "none",
      captions: numbered && rows.length <= NUMBERED_ROWS ? own.map((row) => `row ${row.row}`) : [],
    });
    const note = (row) => {
      const [x, y] = plane.place(row);
      return { x, y, text: `Row ${row.row}: ${row.label}` };
    };

    const ground = field ? regions(field, ranges, margin) : [];
    const hasBoundary = ground.some(
      (one) => one.name === "boundary" && one.x.some(Number.isFinite),
    );
    const why = scores?.every(Number.isFinite)
      ? " No boundary crosses this view."
      : " The scores overflow.";
    const layers = [
      ground,
      meeting ? spokes(meeting, marked[0].rows, plane, signOf) : [],
      SIDES.map(points(false)),
      SIDES.map(points(true)),
      marked.map(rings),
      meeting ? { ...CROSS, ...columns([meeting]) } : [],
    ];
    const keys = [
      SIDES.map((side, index) => key(sample.source.sideNames[index], side.colour, side)),
      rows.some(isWrong) && key("mistake", GREY, { glyph: "○△" }),
      hasBoundary && key(sample.source.isJoint ? "score 0" : "boundary", INK),
      field && margin && key("margin", GREY, { dash: "dash" }),
      marked.map(({ kind, text }) => key(text, MARKS[kind].colour, MARKS[kind])),
      meeting && key("where both sides meet", INK, { glyph: "✕" }),
    ];
    const content = {
      x: { title: plane.titles[0], range: ranges[0] },
      y: { title: plane.titles[1], range: ranges[1], isBare: sample.width === 1 },
      layers: layers.flat(),
      notes: rows.map(note),
      onzoom: (zoomed) => this.#zoomTo(zoomed),
    };
    this.draw(content, { keys, caption: caption + (field && !hasBoundary ? why : "") });
  }
}

function spokes(hub, rows, plane, signOf) {
  return SIDES.map(({ sign, colour }) => {
    const own = rows.filter((row) => signOf(row) === sign);
    const places = own.flatMap((row) => [plane.place(row), hub, GAP]);
    return { ...columns(places), kind: "line", colour, width: 1.25, dash: "dot" };
  });
}

/** A field is taken to be linear along the edges of each of its `boxes`, or of the whole view. */
function regions({ valueAt, boxes }, ranges, margin) {
  const cuts = (value) => (boxes ?? [ranges]).map((box) => cut(box, value));
  const region = ({ sign, tint }) => ({
    ...columns(cuts((place) => sign * valueAt(place)).flatMap(({ above }) => [...above, GAP])),
    kind: "area",
    name: sign > 0 ? "positive" : "negative",
    colour: tint,
  });
  const segments = ({ ends }) => ends.flatMap((end, at) => (at === 2 ? [GAP, end] : [end]));
  const line = (level) => {
    const crossed = cuts((place) => valueAt(place) - level).filter(({ ends }) => ends.length);
    return {
      ...columns(crossed.flatMap((one, at) => [...(at ? [GAP] : []), ...segments(one)])),
      kind: "line",
      ...(level
        ? { name: "margin", colour: GREY, width: 1.25, dash: "dash" }
        : { name: "boundary", colour: INK }),
    };
  };
  return [...SIDES.map(region), ...(margin ? [0, margin, -margin] : [0]).map(line)];
}
