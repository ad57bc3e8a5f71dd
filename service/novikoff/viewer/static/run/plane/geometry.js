// Vectors and lines.

const ITERATIONS = 40;

export function dot(a, b) {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

export const mean = (values) => values.reduce((sum, value) => sum + value / values.length, 0);
export const centreOf = (points) =>
  points[0].map((_, index) => mean(points.map((point) => point[index])));
export const plus = (a, times, b) => a.map((value, index) => value + times * b[index]);

function unit(vector) {
  const length = Math.hypot(...vector);
  return vector.map((value) => (length > 0 ? value / length : 0));
}

/** The two directions of greatest spread, by power iteration, and the share of variance in them. */
export function principalDirections(points, centre) {
  const offsets = points.map((point) => plus(point, -1, centre));
  const largest = Math.max(...offsets.map((offset) => Math.max(...offset.map(Math.abs)))) || 1;
  const scaled = offsets.map((offset) => offset.map((value) => value / largest));
  const directions = [];
  const apart = (vector) =>
    directions.reduce((rest, found) => plus(rest, -dot(rest, found), found), vector);
  while (directions.length < 2) {
    let direction = unit(
      apart(centre.map((_, index) => 1.5 + Math.sin(index * (directions.length + 1)))),
    );
    for (let turn = 0; turn < ITERATIONS; turn++) {
      const next = centre.map(() => 0);
      for (const point of scaled) {
        const along = dot(point, direction);
        for (let index = 0; index < next.length; index++) next[index] += along * point[index];
      }
      // Twice, since on a line of points the first pass leaves only its own rounding error.
      if (next.some(Boolean)) direction = unit(apart(unit(apart(next))));
    }
    directions.push(direction);
  }
  const spread = (direction) => mean(scaled.map((point) => dot(point, direction) ** 2));
  const variance = mean(scaled.map((point) => dot(point, point)));
  return {
    directions,
    share: variance ? (spread(directions[0]) + spread(directions[1])) / variance : 1,
  };
}

export function paddedRange(values) {
  const finite = values.filter(Number.isFinite);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
  const pad = (high - low) * (values.length < 10 ? 0.35 : 0.08) || Math.abs(high) / 2 || 1;
  return [low - pad, high + pad];
}

/** Cut a box where a linear function is 0. Gives the part above 0, and the ends of the cut. */
export function cut([[left, right], [bottom, top]], valueAt) {
  const corners = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  const [above, ends] = [[], []];
  corners.forEach((from, index) => {
    const to = corners[(index + 1) % corners.length];
    const [a, b] = [valueAt(from), valueAt(to)];
    if (a > 0) above.push(from);
    if (a > 0 !== b > 0) {
      const crossing = plus(from, a / (a - b), plus(to, -1, from));
      above.push(crossing);
      ends.push(crossing);
    }
  });
  return { above, ends };
}
