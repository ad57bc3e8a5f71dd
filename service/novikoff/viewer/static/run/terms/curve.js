// A column of numbers: its curve or line in the file's units, over a histogram of its rows.

import { count, number, signed } from "../../format.js";
import { rangeOf } from "../../plot/axes.js";
import { COLOURS, Figure, INK } from "../../plot/figure.js";

const [BINS, FEW_POINTS] = [24, 12];
const TAIL = 0.01;
const HISTOGRAM = { share: 0.22, colour: "#ccd2da" };

/** The first and last point to draw. A few far rows would squeeze all others into a corner. */
function endsOf(points) {
  const total = points.reduce((sum, one) => sum + one.n_rows, 0);
  const pastTail = (ordered, rows = 0) =>
    ordered.find((one) => (rows += one.n_rows) > TAIL * total);
  const [first, last] = [pastTail(points), pastTail(points.toReversed())];
  const span = last?.at - first?.at;
  const isSqueezed = span > 0 && span < (points.at(-1).at - points[0].at) / 3;
  return isSqueezed ? [first, last] : [points[0], points.at(-1)];
}

/** Give bars as [left, right, rows]. A point stands for the rows that lie nearest to it. */
function histogram(points, [{ at: first }, { at: last }]) {
  const width = (last - first) / BINS || Math.abs(first) / BINS || 1 / BINS;
  if (points.length <= FEW_POINTS)
    return points
      .filter(({ at }) => at >= first && at <= last)
      .map(({ at, n_rows: rows }) => [at - width / 2, at + width / 2, rows]);
  const middle = (at) => (points[Math.max(at - 1, 0)].at + (points[at] ?? points.at(-1)).at) / 2;
  const rowsBelow = (value) =>
    points.reduce((sum, { n_rows: rows }, at) => {
      const share = (value - middle(at)) / (middle(at + 1) - middle(at));
      return sum + rows * Math.min(1, Math.max(0, share || 0));
    }, 0);
  return Array.from({ length: BINS }, (_, bin) => {
    const left = first + bin * width;
    return [left, left + width, rowsBelow(left + width) - rowsBelow(left)];
  });
}

/** A curve is straight between its points and flat beyond them. A line goes on. */
function contributionAt(points, slope, value) {
  if (slope !== undefined) return points[0].contribution + slope * (value - points[0].at);
  const next = points.findIndex(({ at }) => at >= value);
  if (next <= 0) return points.at(next).contribution;
  const [a, b] = [points[next - 1], points[next]];
  return a.contribution + ((b.contribution - a.contribution) * (value - a.at)) / (b.at - a.at);
}

export function curve(term, { names: [name], reach }) {
  const figure = new Figure("term", name);
  const points = term.points.filter(({ at }) => at !== null);
  const gap = term.points.find(({ at }) => at === null);
  const [x, y] = [points.map((one) => one.at), points.map((one) => one.contribution)];
  const ends = endsOf(points);
  const bins = histogram(points, ends);
  const beyond = [points[0], points.at(-1)].filter((point) => !ends.includes(point));
  const tallest = Math.max(...bins.map(([, , rows]) => rows));
  const notes = points.map(({ at, contribution, n_rows: rows }) => ({
    x: at,
    text: `At ${number(at, 6)}: ${signed(contribution)}\n${count(rows, "row")} near it`,
  }));

  function mark(cells) {
    const [cell] = cells ?? [];
    const isKnown = Number.isFinite(cell);
    const row = isKnown ? [[cell], [contributionAt(points, term.slope, cell)]] : [[], []];
    const [low, high] = rangeOf([-reach, reach, ...y, ...row[1]]);
    const depth = (high - low) * HISTOGRAM.share;
    const floor = low - depth;
    const across = rangeOf([bins[0][0], bins.at(-1)[1], ...row[0]]);
    const topOf = (rows) => floor + (depth * rows) / tallest;
    const layers = [
      {
        kind: "area",
        name: "histogram",
        x: bins.flatMap(([left, right]) => [left, left, right, right, null]),
        y: bins.flatMap(([, , rows]) => [floor, topOf(rows), topOf(rows), floor, null]),
        colour: HISTOGRAM.colour,
      },
      { kind: "line", name: "zero", x: across, y: [0, 0], colour: "#8b94a1", width: 1 },
      { kind: "line", name: "curve", x, y, colour: COLOURS[0] },
      x.length <= FEW_POINTS && { kind: "points", x, y, colour: COLOURS[0], size: 4 },
      {
        kind: "points",
        name: "row",
        x: row[0],
        y: row[1],
        colour: INK,
        fill: COLOURS[4],
        size: 11,
      },
    ];
    const caption = [
      term.slope !== undefined && `Each unit adds ${signed(term.slope)}.`,
      ...beyond.map(
        ({ at, contribution }) =>
          `A few rows go on to ${number(at, 6)}, which adds ${signed(contribution)}.`,
      ),
      gap && `A missing cell adds ${signed(gap.contribution, 3, 9)} (${count(gap.n_rows, "row")}).`,
      isKnown && `This row's ${number(cell, 6)} adds ${signed(row[1][0])}.`,
      cell === null && "This row's cell is missing.",
    ];
    figure.draw(
      {
        x: { range: across, leastStep: x.every(Number.isInteger) ? 1 : 0 },
        y: { range: [floor, high], within: [low, high] },
        layers: layers.filter(Boolean),
        notes,
      },
      { caption: caption.filter(Boolean).join(" ") },
    );
  }

  return { node: figure.node, mark };
}
