// An axis is { range, title, log, isWhole, isShare, isBare, leastStep, within }.
// This places its values and its ticks.

import { number, whole } from "../format.js";

/** Give a function from values to pixels, with `invert` for the way back. */
export function scale({ range, log }, [start, end]) {
  // Halved, so that the span of the largest floats does not overflow.
  const [there, back] = log ? [Math.log10, (at) => 10 ** at] : [(v) => v / 2, (at) => at * 2];
  const [low, high] = range.map(there);
  const pixel = (value) => start + (end - start) * ((there(value ?? NaN) - low) / (high - low));
  pixel.invert = (at) => back(low + (high - low) * ((at - start) / (end - start)));
  return pixel;
}

/** Give about `most` round values, each with its text. */
export function ticks(
  { range, log, isWhole, isShare, isBare, leastStep = 0, within = range },
  most,
) {
  const [low, high] = log ? range.map(Math.log10) : range;
  const rough = Math.max(high / most - low / most, log || isWhole ? 1 : leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const digits = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / step) + 2;
  const text = (value) => {
    if (isShare) return `${number(100 * value)}%`;
    return isWhole && value < 1e9 ? whole(value) : number(value, Math.min(15, Math.ceil(digits)));
  };
  return Array.from({ length: isBare ? 0 : most + 1 }, (_, at) => (first + at) * step + 0)
    .map((value) => (log ? 10 ** value : value))
    .filter((value) => value >= within[0] && value <= within[1])
    .map((value) => ({ value, text: text(value) }));
}

/** The range of some values, with a little room around them. */
export function rangeOf(values, { log, fromZero } = {}) {
  const usable = values.filter((value) => Number.isFinite(value) && (!log || value > 0));
  const ends = usable.length ? usable : [1];
  const [low, high] = [Math.min(...ends, fromZero ? 0 : Infinity), Math.max(...ends)];
  if (log) return [low / 1.5, high * 1.5];
  const room = high / 20 - low / 20 || Math.abs(high) / 2 || 1;
  return [low - room, high + room];
}
