// Small datasets, each of which shows one thing.

const CORNERS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [1, 1],
];
const GOLDEN = (Math.sqrt(5) - 1) / 2;

function generated(n, place) {
  const labels = Array.from({ length: n }, (_, row) => row % 2);
  const point = (label, row) => place(label, row / n, (row * GOLDEN) % 1);
  const rounded = (values) => values.map((value) => Number(value.toFixed(3)));
  return { features: labels.map(point).map(rounded), labels };
}

function besideALine(label, across, along) {
  const x = 4 * along;
  return [x, 1 + x / 2 + (label ? 1 : -1) * (0.03 + 1.2 * across ** 2)];
}

function onARing(label, across, along) {
  const radius = label ? 0.2 + 0.6 * across : 1.4 + 0.5 * across;
  return [radius * Math.cos(2 * Math.PI * along), radius * Math.sin(2 * Math.PI * along)];
}

export const EXAMPLES = [
  { name: "AND", about: "One line is enough", features: CORNERS, labels: [0, 0, 0, 1] },
  { name: "XOR", about: "No line will do", features: CORNERS, labels: [0, 1, 1, 0] },
  { name: "Narrow margin", about: "Separable, but slowly", ...generated(60, besideALine) },
  {
    name: "Rings",
    about: "A case for a kernel",
    ...generated(80, onARing),
    suggested: { kernel: "rbf" },
  },
];
