// Draws rows on a plane, over a classifier's regions.

import { cut } from "./geometry.js";
import { COLOURS, GREY, INK, axis, key, literal } from "../plotting.js";

const SIDES = [
  { sign: 1, colour: COLOURS[0], tint: "rgba(0,114,178,0.09)", symbol: "circle", glyph: "●" },
  { sign: -1, colour: COLOURS[1], tint: "rgba(213,94,0,0.09)", symbol: "triangle-up", glyph: "▲" },
];
const MARKS = {
  corrected: { symbol: "circle-open", glyph: "◯", colour: INK, grow: 15, width: 2.5 },
  witness: { symbol: "square-open", glyph: "□", colour: INK, grow: 8, width: 1.25 },
  support: { symbol: "diamond-open", glyph: "◇", colour: GREY, grow: 8, width: 1.25 },
};
const FADED = 0.2;
const CROSS = { symbol: "x-thin", size: 10, line: { color: INK, width: 2.5 } };
// Among more rows, the numbers would overlap.
const NUMBERED_ROWS = 30;

const columns = (places) => ({ x: places.map(([x]) => x), y: places.map(([, y]) => y) });
const stroke = (level) =>
  level ? { color: GREY, width: 1.25, dash: "dash" } : { color: INK, width: 2 };

/**
 * `marks` are { kind, text, rows, numbered }. Without `scores`, all but the first mark's rows fade.
 * `meeting` is a place to join the rows of the first mark to.
 */
export function drawScene(
  figure,
  { plane, sample, scores, field, margin, marks, meeting, caption },
) {
  const { source } = sample;
  const rows = sample.rows.map((row, index) => ({ ...row, score: scores?.[index] }));
  const ranges = plane.ranges(scores);
  const levels = margin ? [0, margin, -margin] : [0];
  const size = rows.length > 500 ? 5 : rows.length > 30 ? 8 : 13;
  const signOf = (row) => (source.isPositive(row.label) ? 1 : -1);
  const isWrong = (row) => scores !== undefined && signOf(row) * row.score <= 0;
  const byNumber = new Map(rows.map((row) => [row.row, row]));
  const marked = marks
    .map((mark) => ({
      ...mark,
      rows: mark.rows.map((row) => byNumber.get(row) ?? row).filter((row) => row.features),
    }))
    .filter((mark) => mark.rows.length);

  const points = (side) => {
    const own = rows.filter((row) => signOf(row) === side.sign);
    const beyond = marked
      .flatMap((mark) => mark.rows)
      .filter((row) => !byNumber.has(row.row) && signOf(row) === side.sign);
    const all = [...own, ...beyond].sort((a, b) => isWrong(a) - isWrong(b));
    return {
      ...columns(all.map(plane.place)),
      mode: "markers",
      hoverinfo: "text",
      text: all.map((row) => `Row ${row.row}: ${literal(String(row.label))}`),
      marker: {
        symbol: side.symbol,
        size,
        opacity: all.map((row) => (scores || marked[0]?.rows.includes(row) ? 1 : FADED)),
        color: all.map((row) => (isWrong(row) ? "white" : side.colour)),
        line: { color: side.colour, width: size > 5 ? 1.5 : 1 },
      },
    };
  };
  const rings = ({ kind, rows: own, numbered }) => ({
    ...columns(own.map(plane.place)),
    name: kind,
    mode: numbered && rows.length <= NUMBERED_ROWS ? "markers+text" : "markers",
    text: own.map((row) => `row ${row.row}`),
    textposition: "top center",
    hoverinfo: "skip",
    marker: {
      symbol: MARKS[kind].symbol,
      size: size + MARKS[kind].grow,
      color: MARKS[kind].colour,
      line: { width: MARKS[kind].width },
    },
  });

  const ground = field
    ? field.grid
      ? contours(field.grid, levels)
      : halfPlanes(field.valueAt, ranges, levels)
    : [];
  const hasBoundary = ground.some(
    (trace) => trace.name === "boundary" && trace.x.some(Number.isFinite),
  );
  const why = scores?.every(Number.isFinite)
    ? " No boundary crosses this view."
    : " The scores overflow.";
  const unseen = field && !hasBoundary ? why : "";
  const span = ([low, high]) => ({ range: [low, high], minallowed: low, maxallowed: high });
  const frame = { showline: true, mirror: true, linecolor: "#d9dde3", showgrid: false };
  const layout = {
    xaxis: axis(plane.titles[0], { ...frame, ...span(ranges[0]) }),
    yaxis: axis(plane.titles[1], {
      ...frame,
      ...span(ranges[1]),
      showticklabels: sample.width > 1,
    }),
    hovermode: "closest",
    uirevision: plane.key,
  };
  const keys = [
    SIDES.map((side, index) => key(source.sideNames[index], side.colour, side)),
    rows.some(isWrong) && key("mistake", GREY, { glyph: "○△" }),
    hasBoundary && key("boundary", INK),
    field && margin && key("margin", GREY, { dash: "dash" }),
    marked.map(({ kind, text }) => key(text, MARKS[kind].colour, MARKS[kind])),
    meeting && key("where both sides meet", INK, { glyph: "✕" }),
  ];
  const joins = meeting ? spokes(meeting, marked[0].rows, plane, signOf) : [];
  const traces = [...ground, ...joins, ...SIDES.map(points), ...marked.map(rings)];
  if (meeting)
    traces.push({ ...columns([meeting]), mode: "markers", hoverinfo: "skip", marker: CROSS });
  return figure.draw(traces, layout, {
    keys,
    caption: caption + unseen,
    config: { doubleClick: "reset" },
  });
}

function spokes(hub, rows, plane, signOf) {
  return SIDES.map(({ sign, colour }) => ({
    ...columns(
      rows
        .filter((row) => signOf(row) === sign)
        .flatMap((row) => [plane.place(row), hub, [null, null]]),
    ),
    mode: "lines",
    hoverinfo: "skip",
    line: { color: colour, width: 1.25, dash: "dot" },
  }));
}

function halfPlanes(valueAt, ranges, levels) {
  const plain = { mode: "lines", hoverinfo: "skip" };
  const region = ({ sign, tint }) => ({
    ...plain,
    ...columns(cut(ranges, (place) => sign * valueAt(place)).above),
    fill: "toself",
    fillcolor: tint,
    line: { width: 0 },
  });
  const line = (level) => ({
    ...plain,
    ...columns(cut(ranges, (place) => valueAt(place) - level).ends),
    name: level ? "margin" : "boundary",
    line: stroke(level),
  });
  return [...SIDES.map(region), ...levels.map(line)];
}

function contours(grid, levels) {
  const scores = grid.z.flat();
  if (!scores.some(Boolean)) return [];
  const isCrossed = scores.some((score) => score > 0) && scores.some((score) => score < 0);
  const contour = (level) => ({
    ...grid,
    type: "contour",
    name: level ? "margin" : isCrossed ? "boundary" : "region",
    hoverinfo: "skip",
    showscale: false,
    autocontour: false,
    contours: { start: level, end: level, size: 1, coloring: level ? "none" : "fill" },
    zmin: -0.5,
    zmax: 0.5,
    // Opaque, since Plotly paints one region over the other.
    colorscale: [
      [0, "#fbf1e8"],
      [1, "#e8f2f8"],
    ],
    line: stroke(level),
  });
  return levels.map(contour);
}
